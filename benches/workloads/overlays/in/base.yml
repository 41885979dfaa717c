#@ load("@ytt:data", "data")

---
kind: Inventory
labels:
  #@ for/end i in range(data.values.size):
  #@yaml/text-templated-strings
  key-(@= str(i) @): #@ i
hosts:
#@ for/end i in range(data.values.size):
- name: #@ "host-%d" % i
  port: #@ i
