apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../../base]
namePrefix: shipping-
labels:
- pairs: {app.kubernetes.io/name: shipping}
  includeSelectors: true
images:
- {name: app, newName: registry.example.com/shop/shipping, newTag: 1.3.0}
