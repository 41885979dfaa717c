apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [upstream.yaml]
labels:
- pairs: {cluster: paris}
patches:
- target: {kind: Service}
  patch: |-
    $patch: delete
    apiVersion: v1
    kind: Service
    metadata: {name: any}
- target: {kind: Deployment}
  patch: |-
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: any}
    spec:
      replicas: 3
      template:
        spec:
          priorityClassName: platform
          containers:
          - name: manager
            resources:
              limits: {memory: 256Mi}
