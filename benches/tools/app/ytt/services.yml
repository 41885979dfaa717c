#@ load("@ytt:data", "data")
#@ load("@ytt:template", "template")

#@ def name(service):
#@   return service.name + "-app"
#@ end

#@ def labels(service):
app.kubernetes.io/name: #@ service.name
#@ end

#@ def metadata(service):
name: #@ name(service)
namespace: #@ data.values.namespace
labels: #@ labels(service)
#@ end

#@ for service in data.values.services:
---
apiVersion: v1
kind: ConfigMap
metadata: #@ metadata(service)
data:
  LOG_LEVEL: info
  _: #@ template.replace(service.settings)
---
apiVersion: apps/v1
kind: Deployment
metadata: #@ metadata(service)
spec:
  replicas: #@ service.replicas
  selector:
    matchLabels: #@ labels(service)
  template:
    metadata:
      labels: #@ labels(service)
    spec:
      containers:
      - name: app
        image: #@ "{}/{}:{}".format(data.values.registry, service.name, service.tag)
        ports:
        - name: http
          containerPort: 8080
        envFrom:
        - configMapRef:
            name: #@ name(service)
        readinessProbe:
          httpGet: {path: /ready, port: http}
        resources:
          requests: {cpu: 100m, memory: 128Mi}
          limits: {memory: 256Mi}
---
apiVersion: v1
kind: Service
metadata: #@ metadata(service)
spec:
  selector: #@ labels(service)
  ports:
  - name: http
    port: 80
    targetPort: http
#@ if/end service.public:
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: #@ metadata(service)
spec:
  rules:
  - host: #@ service.name + "." + data.values.domain
    http:
      paths:
      - path: /
        pathType: Prefix
        backend:
          service:
            name: #@ name(service)
            port: {name: http}
#@ end
