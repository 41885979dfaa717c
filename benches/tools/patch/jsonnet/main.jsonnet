local values = { cluster: 'paris', replicas: 3 };

local labelled = { metadata+: { labels+: { cluster: values.cluster } } };

local limited(container) =
  if container.name == 'manager' then container { resources+: { limits+: { memory: '256Mi' } } } else container;

local scaled = {
  spec+: {
    replicas: values.replicas,
    template+: { spec+: { priorityClassName: 'platform', containers: std.map(limited, super.containers) } },
  },
};

[
  resource + labelled + (if resource.kind == 'Deployment' then scaled else {})
  for resource in std.parseYaml(importstr 'upstream.yaml')
  if resource.kind != 'Service'
]
