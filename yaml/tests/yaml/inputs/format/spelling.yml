---
base:   &base   !Base {mode: 0644, ratio: 1.0, "on": yes, none: , tilde: ~}
use:
    <<: *base
    mode: 'twice'
    mode: "\x41"
empty: [[], {}]
helm: {{ .Values.name }}
unsafe: [a:, -]
folded: one
          two
script: |4+ # kept
      indented
    text

#! no blank line may be added above
? [complex]
: value
...
%YAML 1.1
--- --- a
