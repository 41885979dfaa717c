#@ load("@ytt:data", "data")
#@ load("@ytt:overlay", "overlay")

#@overlay/match by=overlay.all, expects="1+"
---
#@overlay/match-child-defaults missing_ok=True
metadata:
  namespace: #@ data.values.namespace
  labels:
    environment: #@ data.values.environment
