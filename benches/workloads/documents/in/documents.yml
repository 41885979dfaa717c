#! Ways to make many nodes, and overlays that visit each of them once.
#@ load("@ytt:data", "data")
#@ load("@ytt:library", "library")
#@ load("@ytt:overlay", "overlay")
#@ load("@ytt:template", "template")

#@ def turns(name):
#@   return range(data.values.size if data.values.op in ("", name) else 0)
#@ end

#@ def deployment(i):
kind: Deployment
metadata:
  name: #@ "app-%d" % i
  labels: {tier: web, team: platform}
spec:
  replicas: #@ i % 5
  containers:
  - name: main
    image: #@ "registry.example.com/app:1.%d" % i
    args: [--port, "8080"]
#@ end

#@ for/end i in list(turns("plain")) + list(turns("match-all")) + list(turns("match-function")):
--- #@ deployment(i)

#@ for/end i in turns("library"):
--- #@ template.replace(library.get("service").with_data_values({"name": "app-%d" % i}).eval())

---
map:
  #@ for/end i in turns("replace-map"):
  _: #@ template.replace({"key-%d" % i: i})
array:
#@ for/end i in turns("replace-array"):
- #@ template.replace([i, -i])
files:
#@ for/end i in turns("data"):
- #@ [data.read("notice.ini"), len(data.list())]
#@yaml/text-templated-strings
text: |
  (@ for i in turns("text"): @)server app-(@= str(i) @);
  (@ end @)

#@ if/end turns("match-all"):
#@overlay/match by=overlay.all, expects="1+"
---
#@overlay/match missing_ok=True
owner: platform

#@ is_single = lambda i, left, right: "spec" in left and left["spec"]["replicas"] == 1
#@ if/end turns("match-function"):
#@overlay/match by=overlay.and_op(overlay.not_op(overlay.subset({"kind": "Service"})), is_single), expects="1+"
---
spec:
  replicas: 2
