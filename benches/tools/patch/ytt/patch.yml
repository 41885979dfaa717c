#@ load("@ytt:data", "data")
#@ load("@ytt:overlay", "overlay")

#@overlay/match by=overlay.subset({"kind": "Service"}), expects="1+"
#@overlay/remove
---

#@overlay/match by=overlay.all, expects="1+"
#@overlay/match-child-defaults missing_ok=True
---
metadata:
  labels:
    cluster: #@ data.values.cluster

#@overlay/match by=overlay.subset({"kind": "Deployment"}), expects="1+"
#@overlay/match-child-defaults missing_ok=True
---
spec:
  replicas: #@ data.values.replicas
  template:
    spec:
      priorityClassName: platform
      containers:
      #@overlay/match by="name"
      - name: manager
        resources:
          limits: {memory: 256Mi}
