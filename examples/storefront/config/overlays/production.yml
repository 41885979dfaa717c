#@ load("@ytt:data", "data")
#@ load("@ytt:overlay", "overlay")

#@ if/end data.values.environment == "production":
#@overlay/match by=overlay.subset({"kind": "Deployment"}), expects="1+"
---
spec:
  #@overlay/replace via=lambda replicas, least: max(replicas, least)
  replicas: 2
  template:
    spec:
      containers:
      #@overlay/match by="name"
      - name: app
        resources:
          requests:
            memory: 256Mi
