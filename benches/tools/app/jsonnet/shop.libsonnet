local defaults = { replicas: 2, public: false, settings: {} };

local resources(values, service) =
  local name = service.name + '-app';
  local labels = { 'app.kubernetes.io/name': service.name };
  local resource(apiVersion, kind) = {
    apiVersion: apiVersion,
    kind: kind,
    metadata: { name: name, namespace: values.namespace, labels: labels },
  };
  local config = resource('v1', 'ConfigMap') { data: { LOG_LEVEL: 'info' } + service.settings };
  local deployment = resource('apps/v1', 'Deployment') {
    spec: {
      replicas: service.replicas,
      selector: { matchLabels: labels },
      template: {
        metadata: { labels: labels },
        spec: {
          containers: [{
            name: 'app',
            image: values.registry + '/' + service.name + ':' + service.tag,
            ports: [{ name: 'http', containerPort: 8080 }],
            envFrom: [{ configMapRef: { name: name } }],
            readinessProbe: { httpGet: { path: '/ready', port: 'http' } },
            resources: { requests: { cpu: '100m', memory: '128Mi' }, limits: { memory: '256Mi' } },
          }],
        },
      },
    },
  };
  local endpoint = resource('v1', 'Service') {
    spec: { selector: labels, ports: [{ name: 'http', port: 80, targetPort: 'http' }] },
  };
  local ingress = resource('networking.k8s.io/v1', 'Ingress') {
    spec: {
      rules: [{
        host: service.name + '.' + values.domain,
        http: { paths: [{ path: '/', pathType: 'Prefix', backend: { service: { name: name, port: { name: 'http' } } } }] },
      }],
    },
  };
  [config, deployment, endpoint] + (if service.public then [ingress] else []);

function(values) std.flatMap(function(service) resources(values, defaults + service), values.services)
