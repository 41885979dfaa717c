#@data/values-schema
---
#@schema/desc "Every resource is labelled with it."
#@schema/validation min_len=1
cluster: development

#@schema/desc "The registry that mirrors the operators' images."
mirror: registry.example/mirror

#@schema/desc "Run each controller several times, with limits on its resources."
high_availability: false

#@schema/desc "Operators whose controllers are left out. Their definitions stay."
disabled: [""]

#@schema/desc "How many operators the files in upstream/ stand for."
#@schema/validation min=1
operators: 40
