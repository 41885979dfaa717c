#@data/values
---
#! How large the input is.
size: 0
#! The one operation to run. Empty runs them all.
op: ""
#! How often repeat.yml runs an operation on its long input.
repeats: 10
