apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: shop
resources:
- services/frontend
- services/api
- services/accounts
- services/cart
- services/catalog
- services/checkout
- services/payments
- services/search
- services/shipping
- services/mailer
