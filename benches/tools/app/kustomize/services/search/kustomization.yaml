apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../../public]
namePrefix: search-
labels:
- pairs: {app.kubernetes.io/name: search}
  includeSelectors: true
images:
- {name: app, newName: registry.example.com/shop/search, newTag: 0.8.4}
replicas:
- {name: app, count: 3}
patches:
- target: {kind: Ingress}
  patch: |-
    - {op: replace, path: /spec/rules/0/host, value: search.shop.example.com}
