#@data/values-schema
---
name: ""
