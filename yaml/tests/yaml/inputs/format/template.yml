#@ load("@ytt:data", "data")

#@overlay/match by="name"
---
name:    #@ data.values.name
ports:
#@ for port in [80, 443]:
-   port: #@ port
    #! always TCP
    protocol: TCP
#@ end
-
  #@ if/end False:
  hidden: 1
- #! about the item
  - nested



flags: [a, {b: c}]   #! about c
--- #@ extra()
#! the end
