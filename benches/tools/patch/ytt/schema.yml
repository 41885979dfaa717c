#@data/values-schema
---
cluster: development
replicas: 1
