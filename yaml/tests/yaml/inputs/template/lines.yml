#@ load("@ytt:data", "data")
--- #! beside
name: #@ data.values.name
list: [
  1,
  #@ if/end False:
  2
]
items:
-
  deep: "x"#glued
text: | #@ dropped
  #@ text
?
  key
: {{ placeholder }}
#@ end
