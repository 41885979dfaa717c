plain: [a b, -a, ":a", a#b, "80:80", é, "<<"]
typed: ["", "y", "1_0", "22:22", "2024-13-01", "2024-01-01T10:00:00", "0xFFFFFFFFFFFFFFFFF", "1e999"]
single: [" a", "a ", "a: b", "a #b", "a:", "- a", "---", "'", "*a", "a long value in which the colon: comes late"]
double: ["a\tb", "\U0001F600", "a \nb", "\e\N", "<\\&\"\r>"]
literal: ["a\n", "a\nb", " a\n\n"]
"<<": !!binary /////////////////////////////////////////////////////////////////////w==
"two\nlines": 1
