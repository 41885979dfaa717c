apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../../public]
namePrefix: api-
labels:
- pairs: {app.kubernetes.io/name: api}
  includeSelectors: true
images:
- {name: app, newName: registry.example.com/shop/api, newTag: 3.0.7}
replicas:
- {name: app, count: 6}
configMapGenerator:
- name: app
  behavior: merge
  literals: [RATE_LIMIT=200]
patches:
- target: {kind: Ingress}
  patch: |-
    - {op: replace, path: /spec/rules/0/host, value: api.shop.example.com}
