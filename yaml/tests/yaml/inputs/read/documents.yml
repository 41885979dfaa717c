# A comment is not a document.
---
a: 1
...
%YAML 1.1
--- text
--- {}
--- |
  block
---
---
- ---
