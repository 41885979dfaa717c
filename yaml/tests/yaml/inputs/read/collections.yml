ports:
- 80
-   - 81
    - 82
- name: web
  hosts:
      - a
-
flow: {a: [1, {b: c},], d, "e":1, f: , g:h: [k: v, ? l]}
lines: [
  one,
  two
  words
]
? explicit
: - value
? [a, list]
: {a: map}
? alone
twice: first
between: 1
twice: last
