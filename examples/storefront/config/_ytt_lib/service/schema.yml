#@data/values-schema
---
#@schema/validation min_len=1
name: ""
image: ""
port: 80
replicas: 1
#@schema/desc "Secrets whose keys become environment variables."
secrets: [""]
