#@ load("@ytt:data", "data")
#@ load("@ytt:overlay", "overlay")

#@ for/end name in data.values.disabled:
#@overlay/match by=overlay.subset({"metadata": {"name": name}}), expects="1+"
#@overlay/remove
---

#@overlay/match by=overlay.all, expects="1+"
---
metadata:
  labels:
    #@overlay/match missing_ok=True
    platform.example/cluster: #@ data.values.cluster
