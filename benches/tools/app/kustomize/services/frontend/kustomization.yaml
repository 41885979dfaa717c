apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../../public]
namePrefix: frontend-
labels:
- pairs: {app.kubernetes.io/name: frontend}
  includeSelectors: true
images:
- {name: app, newName: registry.example.com/shop/frontend, newTag: 2.4.1}
replicas:
- {name: app, count: 4}
configMapGenerator:
- name: app
  behavior: merge
  literals: [THEME=dark]
patches:
- target: {kind: Ingress}
  patch: |-
    - {op: replace, path: /spec/rules/0/host, value: frontend.shop.example.com}
