#! A value that overlay.apply changes once for each of its entries.
#@ load("@ytt:data", "data")
#@ load("@ytt:overlay", "overlay")
#@ load("edits.lib.yml", "edits")

#@ size = data.values.size
#@ inventory = {
#@   "labels": {"key-%d" % i: i for i in range(size)},
#@   "hosts": [{"name": "host-%d" % i, "port": i} for i in range(size)],
#@ }
#@ for edit in [edits[name] for name in edits if data.values.op in ("", name)]:
#@   for i in range(size):
#@     inventory = overlay.apply(inventory, edit(i))
#@   end
#@ end
--- #@ inventory
