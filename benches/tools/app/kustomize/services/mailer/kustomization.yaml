apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../../base]
namePrefix: mailer-
labels:
- pairs: {app.kubernetes.io/name: mailer}
  includeSelectors: true
images:
- {name: app, newName: registry.example.com/shop/mailer, newTag: 0.5.1}
replicas:
- {name: app, count: 1}
configMapGenerator:
- name: app
  behavior: merge
  literals: [SENDER=shop@example.com]
