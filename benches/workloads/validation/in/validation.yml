#@ load("@ytt:assert", "assert")
#@ load("@ytt:data", "data")
#@ load("@ytt:library", "library")

#@ def checked(port):
#@   hosts = [{"name": "host-%d" % i, "port": port, "address": "10.0.0.%d" % (i % 250)} for i in range(data.values.size)]
#@   return library.get("fleet").with_data_values({"hosts": hosts}).data_values().hosts
#@ end

#@ for name, port in {"valid": 443, "invalid": 0, "wrong-type": "https"}.items():
#@ if/end data.values.op in ("", name):
--- #@ assert.try_to(lambda: checked(port))[0] or "refused"
#@ end
