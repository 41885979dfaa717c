#! Each function edits the entry `i` of an inventory.
#@ load("@ytt:overlay", "overlay")

#@ def add_key(i):
labels:
  #@overlay/match missing_ok=True
  #@yaml/text-templated-strings
  new-(@= str(i) @): added
#@ end

#@ def merge_key(i):
labels: #@ {"key-%d" % i: "merged"}
#@ end

#@ def replace_key(i):
labels:
  #@overlay/replace via=lambda left, right: [left, right]
  #@yaml/text-templated-strings
  key-(@= str(i) @): replaced
#@ end

#@ def remove_key(i):
labels:
  #@overlay/remove
  #@yaml/text-templated-strings
  key-(@= str(i) @):
#@ end

#@ def append(i):
hosts:
#@overlay/append
- name: #@ "spare-%d" % i
#@ end

#@ def merge_item(i):
#@overlay/match-child-defaults missing_ok=True
hosts:
#@overlay/match by="name"
- name: #@ "host-%d" % i
  zone: east
#@ end

#@ def assert_item(i):
hosts:
#@overlay/match by=overlay.index(i)
#@overlay/assert via=lambda left, right: left["port"] >= right["port"]
- #@ {"port": i}
#@ end

#@ def insert(i):
hosts:
#@overlay/match by=overlay.subset({"name": "host-%d" % i})
#@overlay/insert after=True
- name: #@ "backup-%d" % i
#@ end

#@ def remove_item(i):
hosts:
#@overlay/match by=overlay.subset({"name": "host-%d" % i})
#@overlay/remove
-
#@ end

#@ edits = {
#@   "add-key": add_key, "merge-key": merge_key, "replace-key": replace_key, "remove-key": remove_key,
#@   "append": append, "merge-item": merge_item, "assert": assert_item, "insert": insert, "remove-item": remove_item,
#@ }
