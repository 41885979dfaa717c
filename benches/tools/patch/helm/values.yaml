cluster: development
replicas: 1
