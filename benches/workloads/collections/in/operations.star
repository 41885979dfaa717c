def operations(n):
  numbers = [i * 7919 % 10007 for i in range(4 * n)]
  names = ["key-%d" % i for i in range(4 * n)]
  pairs = zip(names, numbers)
  table, other = dict(pairs), dict(pairs)
  return {
    "all": lambda: all(names),
    "append": lambda: [xs.append(name) for xs in [[]] for name in names],
    "clear": lambda: [list(names).clear(), dict(table).clear()],
    "concat": lambda: numbers + names,
    "contains": lambda: "key" in names,
    "dict": lambda: dict(pairs),
    "enumerate": lambda: enumerate(names),
    "equal": lambda: table == other,
    "extend": lambda: [xs.extend(numbers) or xs for xs in [list(names)]],
    "get": lambda: [table.get(name) for name in names],
    "index": lambda: names.index(names[-1]),
    "insert": lambda: [xs.insert(1, name) for xs in [list(names)] for name in names[:4]],
    "items": lambda: table.items(),
    "keys": lambda: table.keys(),
    "max": lambda: [min(names), max(numbers)],
    "pop": lambda: [xs.pop() for xs in [list(names)] for _ in names],
    "pop-key": lambda: [copy.pop(name) for copy in [dict(table)] for name in names],
    "popitem": lambda: [copy.popitem() for copy in [dict(table)] for _ in names],
    "remove": lambda: [xs.remove(name) for xs in [list(names)] for name in names[-4:]],
    "reversed": lambda: reversed(names),
    "setdefault": lambda: [new.setdefault(name, 0) for new in [{}] for name in names],
    "slice": lambda: names[1:],
    "sorted": lambda: sorted(numbers),
    "str": lambda: str(table),
    "union": lambda: set(names).union(numbers),
    "update": lambda: [new.update(table) or new for new in [{}]],
    "values": lambda: table.values(),
    "zip": lambda: zip(names, numbers),
  }
end
