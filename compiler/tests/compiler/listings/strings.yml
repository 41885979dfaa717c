#@yaml/text-templated-strings
---
fixed: text
#@ for/end name in ["a", "b"]:
key-(@= name @): |
  first
  (@ if name == "b": continue @)
  (@= name @)
