clip: |
    text
      # not a comment

strip: |-
  text
keep: |+
  text

stated: |1
   two spaces
folded: > # comment
  one
  two

    indented
  three
empty: |
last: 1
