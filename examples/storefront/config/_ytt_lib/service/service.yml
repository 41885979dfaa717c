#@ load("@ytt:data", "data")

#@ def labels():
app.kubernetes.io/name: #@ data.values.name
app.kubernetes.io/part-of: storefront
#@ end
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: #@ data.values.name
  labels: #@ labels()
spec:
  replicas: #@ data.values.replicas
  selector:
    matchLabels: #@ labels()
  template:
    metadata:
      labels: #@ labels()
    spec:
      containers:
      - name: app
        image: #@ data.values.image
        ports:
        - name: http
          containerPort: #@ data.values.port
        #@ if/end data.values.secrets:
        envFrom:
        #@ for/end name in data.values.secrets:
        - secretRef:
            name: #@ name
        readinessProbe:
          httpGet: {path: /healthz, port: http}
        resources:
          requests: {cpu: 100m, memory: 64Mi}
        securityContext:
          allowPrivilegeEscalation: false
          runAsNonRoot: true
---
apiVersion: v1
kind: Service
metadata:
  name: #@ data.values.name
  labels: #@ labels()
spec:
  selector: #@ labels()
  ports:
  - name: http
    port: 80
    targetPort: http
