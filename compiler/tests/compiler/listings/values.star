def values(x, y):
  x = y or x
  y = x if y else None
  x["k"][1:] [y] += 1.5
  return {"a": -2, "b": 0x10000000000000000, y: (x, y)}, {k: v for k, v in x if v}, r"\n" + "\x41\101\d"
end
