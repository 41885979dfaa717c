#@data/values-schema
---
#@schema/desc "The namespace that everything is installed in."
#@schema/validation min_len=1, max_len=63
namespace: storefront

#@schema/validation one_of=["development", "staging", "production"]
environment: development

#@schema/desc "Public services are reached at NAME.DOMAIN."
domain: shop.example

image:
  registry: registry.example/storefront
  tag: "1.4.2"

#@schema/desc "One Deployment and Service for each."
#@schema/validation min_len=1
#@schema/default [{"name": "web", "port": 8080, "public": True, "front_door": True}, {"name": "cart", "uses_database": True}, {"name": "catalog", "public": True, "uses_database": True}]
services:
- name: ""
  #@schema/validation min=1, max=65535
  port: 9000
  #@schema/validation min=0
  replicas: 1
  public: false
  #@schema/desc "Also answers at the bare domain."
  front_door: false
  uses_database: false

database:
  host: postgres
  name: shop
  #@schema/desc "With none, the services connect without a password."
  #@schema/nullable
  password: ""
