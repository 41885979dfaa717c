#@ load("operators.star", "operators")

#@ def metadata(operator):
name: #@ operator["name"]
namespace: operators
labels:
  app.kubernetes.io/name: #@ operator["name"]
  app.kubernetes.io/version: #@ operator["version"]
#@ end

#@ for operator in operators:
---
apiVersion: v1
kind: ServiceAccount
metadata: #@ metadata(operator)
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: #@ metadata(operator)
rules:
- apiGroups:
  - #@ operator["group"]
  resources:
  - #@ operator["plural"]
  - #@ operator["plural"] + "/status"
  verbs: [get, list, watch, update, patch]
- apiGroups: [""]
  resources: [configmaps, events, secrets]
  verbs: [get, list, watch, create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: #@ metadata(operator)
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: #@ operator["name"]
subjects:
- kind: ServiceAccount
  name: #@ operator["name"]
---
apiVersion: apps/v1
kind: Deployment
metadata: #@ metadata(operator)
spec:
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: #@ operator["name"]
  template:
    metadata:
      labels: #@ metadata(operator)["labels"]
    spec:
      serviceAccountName: #@ operator["name"]
      containers:
      - name: manager
        image: #@ "releases.example/{name}:{version}".format(**operator)
        args: [--leader-elect, "--metrics-bind-address=:8080"]
        env:
        - name: POD_NAMESPACE
          valueFrom:
            fieldRef:
              fieldPath: metadata.namespace
        ports:
        - name: metrics
          containerPort: 8080
        livenessProbe:
          httpGet: {path: /healthz, port: 8081}
          initialDelaySeconds: 15
        resources:
          requests: {cpu: 50m, memory: 64Mi}
---
apiVersion: v1
kind: Service
metadata: #@ metadata(operator)
spec:
  selector:
    app.kubernetes.io/name: #@ operator["name"]
  ports:
  - name: metrics
    port: 8080
    targetPort: metrics
#@ end
