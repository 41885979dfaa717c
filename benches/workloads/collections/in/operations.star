# Runs a method that changes its receiver on a copy, once for each of `arguments`.
def changed(copy, method, arguments):
  bound = getattr(copy, method)
  for given in arguments:
    bound(*given)
  end
  return copy
end

def operations(n):
  numbers = [i * 7919 % 10007 for i in range(4 * n)]
  names = ["key-%d" % i for i in range(4 * n)]
  pairs = zip(names, numbers)
  table, other = dict(pairs), dict(pairs)
  singles, nothing = [(name,) for name in names], [()] * len(names)
  return {
    "all": lambda: all(names),
    "append": lambda: changed([], "append", singles),
    "clear": lambda: [list(names).clear(), dict(table).clear()],
    "concat": lambda: numbers + names,
    "contains": lambda: "key" in names,
    "dict": lambda: dict(pairs),
    "enumerate": lambda: enumerate(names),
    "equal": lambda: table == other,
    "extend": lambda: changed([], "extend", [(names,), (numbers,)]),
    "get": lambda: [table.get(name) for name in names],
    "index": lambda: names.index(names[-1]),
    "insert": lambda: changed(list(names), "insert", [(1, "new")] * 4),
    "items": lambda: table.items(),
    "keys": lambda: table.keys(),
    "max": lambda: [min(names), max(numbers)],
    "pop": lambda: changed(list(names), "pop", nothing),
    "pop-key": lambda: changed(dict(table), "pop", singles),
    "popitem": lambda: changed(dict(table), "popitem", nothing),
    "remove": lambda: changed(list(names), "remove", singles[-4:]),
    "reversed": lambda: reversed(names),
    "setdefault": lambda: changed({}, "setdefault", pairs),
    "slice": lambda: names[1:],
    "sorted": lambda: sorted(numbers),
    "str": lambda: str(table),
    "union": lambda: set(names).union(numbers),
    "update": lambda: changed({}, "update", [(table,)]),
    "values": lambda: table.values(),
    "zip": lambda: zip(names, numbers),
  }
end
