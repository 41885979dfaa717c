load("@ytt:assert", "assert")
load("@ytt:base64", "base64")
load("@ytt:ip", "ip")
load("@ytt:json", "json")
load("@ytt:math", "math")
load("@ytt:md5", "md5")
load("@ytt:overlay", "overlay")
load("@ytt:regexp", "regexp")
load("@ytt:sha256", "sha256")
load("@ytt:struct", "struct")
load("@ytt:toml", "toml")
load("@ytt:url", "url")
load("@ytt:version", "version")
load("@ytt:yaml", "yaml")

count, i, j, f, g, yes, no = 0, 12345, 67, 1.5, 0.25, True, False
big, other_big = (1 << 200) + 12345, (1 << 90) + 67
name, other_name, digits = "Billing_Service-42", "Billing_Service-43", "1234567"
padded, image = "  some words here \n", "registry.example.com/team/app:v1.2.3"
text = "The quick brown fox, the lazy dog & 12 friends.\n" * 40
other_text = text[:-1] + "!"
letters = "abcdefghij" * 100
unicode = "Größe der Überraschung, привет мир, γειά σου κόσμε. " * 20
few, pair, words = [3, 1, 2], ("key", 1), ["alpha", "beta", "gamma", "delta", "epsilon"]
numbers = [n * 7919 % 101 for n in range(100)]
other_numbers = list(numbers)
names = ["name-%d" % n for n in numbers]
labels = {"app": "api", "tier": "web", "team": "core"}
table = {key: len(key) for key in names}
other_table, pairs = dict(table), table.items()
members, other_members = set(numbers[:60]), set(numbers[40:])
record = struct.make(name="api", port=8080)
document = {"kind": "Service", "metadata": {"name": "api", "labels": labels}, "spec": {"ports": [{"port": 80}]}}
nested = struct.encode(document)
as_json, as_yaml, as_toml = json.encode(document), yaml.encode(document), toml.encode(document)
as_base64, escaped = base64.encode(text), url.query_param_value_encode(text)
address = url.parse("https://user:secret@example.com:8443/a/b?x=1#top")
nothing, same, add = lambda: None, lambda x: x, lambda x, y=1: x + y
gather = lambda *args, **kwargs: args
