apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../../base]
namePrefix: accounts-
labels:
- pairs: {app.kubernetes.io/name: accounts}
  includeSelectors: true
images:
- {name: app, newName: registry.example.com/shop/accounts, newTag: 1.9.0}
