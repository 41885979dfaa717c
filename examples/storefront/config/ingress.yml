#@ load("@ytt:data", "data")
#@ load("helpers.star", "hosts")
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: storefront
  annotations:
    nginx.ingress.kubernetes.io/configuration-snippet: #@ data.read("files/headers.conf")
spec:
  rules:
  #@ for service in [s for s in data.values.services if s.public]:
  #@ for/end host in hosts(service):
  - host: #@ host
    http:
      paths:
      - path: /
        pathType: Prefix
        backend:
          service:
            name: #@ service.name
            port:
              name: http
  #@ end
