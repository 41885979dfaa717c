#@ load("@ytt:data", "data")
---
kind: Service
name: #@ data.values.name
