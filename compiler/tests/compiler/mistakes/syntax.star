if 1
end

if 1 = 2:
end

x = 1 && 2

x = !1

x = 1 ? 2 : 3

x = 2 ** 8

x = 1 < 2 < 3

x = None is None

x = f"{1}"

x = ["a" "b"]

x = {1, 2}

x = max(n for n in [])

x = 0755

x = 1e999

x = "open

x = "\x4"

x = “quoted”

x = [1,
  2
y = 3

x = {}.end

class = 1

import json

def f():
  pass
end

if 1:
else if 2:
end

len() = 1

break

return

def f(a=1, b): return

def f(a, a): return

def f(*): return

x = dict(a=1, a=2)

x = dict(a=1, 2)

x = max(*[],)

load("a.star")

load("a.star", "_private")

def f(): load("a.star", "a")
