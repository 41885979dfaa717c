namespace: default
registry: ""
domain: ""
services: []
