%TAG !e! tag:yaml.org,2002:
%TAG !my! !app-
---
standard: [!!str 1, !!int "0x10", !!float 2, !!bool "on", !!null "", !e!int "3", !<tag:yaml.org,2002:int> "4"]
dropped: [! 1, !!other 2, !!set {a}]
bytes: [!!binary aGk=, !!binary /w==]
local: [!Ref 1, !my!port x, !If [a], !Map {a: b}, !None []]
like a handle: [!my!a!b 1, !<!a!b> 2, !<!!a> 3, !a/b!c 4]
empty: !unknown
!key tagged: !Block
  - a
