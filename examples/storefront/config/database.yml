#@ load("@ytt:base64", "base64")
#@ load("helpers.star", "database_url")
---
apiVersion: v1
kind: Secret
metadata:
  name: database
data:
  DATABASE_URL: #@ base64.encode(database_url())
