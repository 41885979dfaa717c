#! What most real projects use and the examples do not, so that its code counts as hot too.
#@ load("@ytt:assert", "assert")
#@ load("@ytt:data", "data")
#@ load("@ytt:json", "json")
#@ load("@ytt:overlay", "overlay")
#@ load("@ytt:regexp", "regexp")
#@ load("@ytt:sha256", "sha256")
#@ load("@ytt:struct", "struct")
#@ load("@ytt:template", "template")
#@ load("@ytt:yaml", "yaml")

#@ def pick(*names, **settings):
#@   found = {name: settings.get(name) for name in names if name in settings}
#@   found.update(struct.decode(struct.make(extra=[1] + [2])))
#@   return [(key, value) for key, value in sorted(found.items())]
#@ end
#@ def wide():
{a: 1, b: 2, c: 3, d: 4, e: 5, f: 6, g: 7, h: 8, i: 9, j: 10, k: 11, l: 12, m: 13, axb: 14, ayb: 15}
#@ end
#@ def count(fragment):
#@   seen = {key: 0 for key in fragment}
#@   for key in seen.keys():
#@     if key == "a" or fragment[key] == None or [key] == ["b"]:
#@       seen[key] += 1
#@     else:
#@       seen[key] = getattr(struct.make(), key, str([key]))
#@     end
#@   end
#@   return seen
#@ end
#@ name = "Web_App v1.2".lower().replace("_", "-").strip().split(" ")[0]
#@ set(name.elems()) and "v1" in name and sorted(["b", "a"])
#@ hasattr(data.values, "name") or name.startswith("web") or assert.fail("no name")
---
defaults: &defaults {ratio: 0.5, 'single': "double\tquoted", date: 2030-01-02}
merged:
  <<: *defaults
  folded: >
    two
    lines
  plain: one line
    and the next
  quoted: 'one: line
    and the ''next'''
counted: #@ count(wide())
matched: #@ regexp.match("^[a-z]+(-[0-9])?", name) and regexp.replace("[^a-z]", name, "")
#! A warning.
#@overlay/mach
picked: #@ pick("a", a=int("1"), b=type(name))
text: #@ "-".join([name[:3], str(len(name)), sha256.sum(name)]).upper()
encoded: #@ [yaml.encode(yaml.decode("a: [1]")), json.encode({"a": name})]
changed: #@ overlay.apply(struct.encode({"a": [1]}), {"a": [2]})
_: #@ template.replace(dict(files=data.list()))
#@yaml/text-templated-strings
script: |
  (@ if name: -@)
  echo (@= name @)
  (@- end @)
#@overlay/match missing_ok=True
#@ if/end name:
last: 1

#@overlay/match by=overlay.and_op(overlay.index(0), lambda index, left, right: "picked" in left), expects="0+"
---
#@overlay/remove
defaults:
picked:
#@overlay/match by=overlay.index(0)
#@overlay/insert before=True
- first
