#! One overlay document for each entry of a wide map and a long array.
#@ load("@ytt:data", "data")
#@ load("@ytt:overlay", "overlay")
#@ load("edits.lib.yml", "edits")

#@ for edit in [edits[name] for name in edits if data.values.op in ("", name)]:
#@ for/end i in range(data.values.size):
#@overlay/match by=overlay.subset({"kind": "Inventory"})
--- #@ edit(i)
#@ end
