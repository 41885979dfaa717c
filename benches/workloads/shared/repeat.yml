#! Runs each of operations.star `size` times on a short input, and as NAME-long a few times on one that grows with `size`.
#! The operation `nothing` takes the time that is this file's own.
#@ load("@ytt:data", "data")
#@ load("@ytt:md5", "md5")
#@ load("operations.star", "operations")

#@ def digest(operation, times):
#@   for _ in range(times - 1):
#@     operation()
#@   end
#@   return md5.sum(str(operation()))
#@ end

#@ size = data.values.size
#@ for suffix, length, times in [("", 1, size), ("-long", size // 10, data.values.repeats)]:
#@   if data.values.op and data.values.op.endswith("-long") != (suffix != ""):
#@     continue
#@   end
#@   for name, operation in dict(operations(length), nothing=lambda: None).items():
#@     if data.values.op in ("", name + suffix):
#@yaml/text-templated-strings
(@= name + suffix @): #@ digest(operation, times)
#@     end
#@   end
#@ end
