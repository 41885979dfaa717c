apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../../base]
namePrefix: catalog-
labels:
- pairs: {app.kubernetes.io/name: catalog}
  includeSelectors: true
images:
- {name: app, newName: registry.example.com/shop/catalog, newTag: 4.1.0}
replicas:
- {name: app, count: 3}
