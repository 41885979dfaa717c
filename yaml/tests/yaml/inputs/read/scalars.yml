nulls: [~, null, NULL, nULL]
booleans: [y, Yes, on, OFF, n, oN]
integers: [-0, +7, 1_000, 0x1F, 0o17, 017, 0b11, 9223372036854775807, 18446744073709551615]
floats: [1., .5, 08, 1e3, 1_0.2_5, -.inf, .NaN, 18446744073709551616]
strings: [1e999, 0x, ._5, 1.2.3, 12:30, 2024-02-29, a#b, -a]
folded: one
  two

  three # comment
single: 'it''s
  here '
double: "tab\t \x41\u00e9\U0001F600 joined\
  \ here"
