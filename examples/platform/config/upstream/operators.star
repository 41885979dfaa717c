# A real project vendors its operators' release manifests. This folder generates them instead, to stay small.

load("@ytt:data", "data")

subjects = ["backup", "certificate", "database", "gateway", "identity", "queue", "registry", "volume"]

def operator(number):
  subject = subjects[number % len(subjects)]
  return {
    "name": "%s-operator-%d" % (subject, number),
    "kind": subject.title(),
    "plural": subject + "s",
    "group": "team%d.platform.example" % number,
    "version": "1.%d.%d" % (number % 17, number % 5),
  }
end

operators = [operator(number) for number in range(data.values.operators)]
