#@ load("@ytt:data", "data")
#@ load("@ytt:overlay", "overlay")

#@ deployments = overlay.subset({"kind": "Deployment"})

#@overlay/match by=deployments, expects="1+"
---
spec:
  template:
    spec:
      containers:
      #@overlay/match by=overlay.all, expects="1+"
      -
        #@overlay/replace via=lambda image, _: image.replace("releases.example", data.values.mirror)
        image:
        env:
        #@overlay/append
        - name: CLUSTER_NAME
          value: #@ data.values.cluster
        #@overlay/match missing_ok=True
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true

#@ if/end data.values.high_availability:
#@overlay/match by=deployments, expects="1+"
---
spec:
  replicas: 3
  template:
    spec:
      containers:
      #@overlay/match by="name"
      - name: manager
        resources:
          #@overlay/match missing_ok=True
          limits: {cpu: 500m, memory: 256Mi}
