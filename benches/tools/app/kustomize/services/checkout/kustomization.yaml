apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../../base]
namePrefix: checkout-
labels:
- pairs: {app.kubernetes.io/name: checkout}
  includeSelectors: true
images:
- {name: app, newName: registry.example.com/shop/checkout, newTag: 2.0.5}
configMapGenerator:
- name: app
  behavior: merge
  literals: [CURRENCY=EUR]
