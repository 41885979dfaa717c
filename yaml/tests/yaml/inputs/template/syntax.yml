---
base: &base !Base
  a: &one 1
use:
  <<: *base
  a: *one
  a: 3
---
again: &base
computed: &computed #@ {"a": 1}
merged: {<<: [*computed]}
*computed : as a key
