#@data/values-schema
---
namespace: default
registry: ""
domain: ""
services:
- name: ""
  tag: ""
  replicas: 2
  public: false
  #@schema/type any=True
  settings: {}
