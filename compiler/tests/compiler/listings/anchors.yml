fixed: &fixed {a: 1, b: 2}
merged: {<<: *fixed, b: 3}
computed: &computed
  a: #@ 1
copy: *computed
mixed: {<<: *computed, c: 3}
twice:
  a: 1
  #@yaml/map-key-override
  a: 2
flow: [
  1,
  #@ if/end False:
  2,
]
