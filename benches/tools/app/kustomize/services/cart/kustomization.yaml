apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../../base]
namePrefix: cart-
labels:
- pairs: {app.kubernetes.io/name: cart}
  includeSelectors: true
images:
- {name: app, newName: registry.example.com/shop/cart, newTag: 1.2.3}
replicas:
- {name: app, count: 3}
configMapGenerator:
- name: app
  behavior: merge
  literals: [CART_LIFETIME=72h]
