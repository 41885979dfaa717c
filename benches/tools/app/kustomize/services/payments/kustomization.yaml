apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../../base]
namePrefix: payments-
labels:
- pairs: {app.kubernetes.io/name: payments}
  includeSelectors: true
images:
- {name: app, newName: registry.example.com/shop/payments, newTag: 1.14.2}
