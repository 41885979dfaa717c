# The values for ytt and Helm. jsonnet/ and kustomize/ say the same in their own ways.
cluster: paris
replicas: 3
