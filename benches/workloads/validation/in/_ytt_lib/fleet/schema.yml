#@data/values-schema
---
hosts:
#@schema/validation one_not_null=["address", "pool"]
- #@schema/validation min_len=1, max_len=63
  name: ""
  #@schema/validation min=1, max=65535
  port: 80
  #@schema/validation one_of=["east", "west"]
  zone: east
  #@schema/nullable
  #@schema/validation ("a private address", lambda address: address.startswith("10.")), when=lambda address: address != ""
  address: ""
  #@schema/nullable
  pool: ""
