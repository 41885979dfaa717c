load("@ytt:assert", "assert")
load("@ytt:base64", "base64")
load("@ytt:ip", "ip")
load("@ytt:json", "json")
load("@ytt:math", "math")
load("@ytt:md5", "md5")
load("@ytt:module", "module")
load("@ytt:regexp", "regexp")
load("@ytt:sha256", "sha256")
load("@ytt:struct", "struct")
load("@ytt:toml", "toml")
load("@ytt:url", "url")
load("@ytt:version", "version")
load("@ytt:yaml", "yaml")

def operations(n):
  text = "GET /v1/items?page=12 from 10.0.3.7 took 45ms\n" * n
  tree = {"app%d" % i: {"image": "registry/app:1.%d" % i, "ports": [80, 443], "debug": False} for i in range(n)}
  query = {"tag%d" % i: ["a b", "c&d"] for i in range(n)}
  as_base64, as_json, as_toml, as_yaml = base64.encode(text), json.encode(tree), toml.encode(tree), yaml.encode(tree)
  as_struct, as_query, escaped = struct.encode(tree), url.query_params_encode(query), url.path_segment_encode(text)
  patterns = []

  def new_pattern():
    patterns.append("^app-%d-[a-z]+(\\.v[0-9]+)?$" % len(patterns))
    return patterns[-1]
  end

  sized = {
    "base64.decode": lambda: base64.decode(as_base64),
    "base64.encode": lambda: base64.encode(text),
    "json.decode": lambda: json.decode(as_json),
    "json.encode": lambda: json.encode(tree),
    "json.encode-indent": lambda: json.encode(tree, indent=2),
    "md5.sum": lambda: md5.sum(text),
    "regexp.match": lambda: regexp.match("took [0-9]{3,}ms", text),
    "regexp.replace": lambda: regexp.replace("[0-9]+", text, "N"),
    "regexp.replace-groups": lambda: regexp.replace("([a-z]+)=([0-9]+)", text, "$2=$1"),
    "regexp.replace-function": lambda: regexp.replace("[A-Z]+", text, lambda word: word.lower()),
    "sha256.sum": lambda: sha256.sum(text),
    "struct.decode": lambda: struct.decode(as_struct),
    "struct.encode": lambda: struct.encode(tree).app0.image,
    "struct.make": lambda: struct.make(**tree).app0,
    "toml.decode": lambda: toml.decode(as_toml),
    "toml.encode": lambda: toml.encode(tree),
    "url.path_segment_decode": lambda: url.path_segment_decode(escaped),
    "url.path_segment_encode": lambda: url.path_segment_encode(text),
    "url.query_param_value_decode": lambda: url.query_param_value_decode(escaped),
    "url.query_param_value_encode": lambda: url.query_param_value_encode(text),
    "url.query_params_decode": lambda: url.query_params_decode(as_query),
    "url.query_params_encode": lambda: url.query_params_encode(query),
    "yaml.decode": lambda: yaml.decode(as_yaml),
    "yaml.encode": lambda: yaml.encode(tree),
  }
  if n > 1:
    return sized
  end
  return dict(sized, **{
    "assert.equals": lambda: assert.equals("blue", "blue"),
    "assert.min": lambda: assert.min(1).check(3),
    "assert.one_of": lambda: assert.one_of(["dev", "prod"]).check("prod"),
    "assert.try_to": lambda: assert.try_to(lambda: assert.fail("no"))[0],
    "ip.parse_addr": lambda: ip.parse_addr("10.20.30.40").string(),
    "ip.parse_cidr": lambda: ip.parse_cidr("2001:db8::1/48")[1].string(),
    "math": lambda: math.ceil(math.pow(1.5, 7) + math.log(90, 3) + math.sqrt(2)),
    "module.make": lambda: module.make("db", port=80).port,
    "regexp.compile": lambda: regexp.match(new_pattern(), "app-7-web.v2"),
    "struct.bind": lambda: struct.bind(max, 1)(2),
    "struct.make_and_bind": lambda: struct.make_and_bind("name", size=len).size(),
    "url.parse": lambda: url.parse("https://ann:secret@example.com:8443/a/b?c=d").without_user().string(),
    "version": lambda: version.require_at_least("0.40.0"),
  })
end
