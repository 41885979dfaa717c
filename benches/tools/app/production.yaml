# The values for ytt and Helm. jsonnet/ and kustomize/ say the same in their own ways.
namespace: shop
registry: registry.example.com/shop
domain: shop.example.com
services:
- name: frontend
  tag: 2.4.1
  replicas: 4
  public: true
  settings:
    THEME: "dark"
- name: api
  tag: 3.0.7
  replicas: 6
  public: true
  settings:
    RATE_LIMIT: "200"
- name: accounts
  tag: 1.9.0
- name: cart
  tag: 1.2.3
  replicas: 3
  settings:
    CART_LIFETIME: "72h"
- name: catalog
  tag: 4.1.0
  replicas: 3
- name: checkout
  tag: 2.0.5
  settings:
    CURRENCY: "EUR"
- name: payments
  tag: 1.14.2
- name: search
  tag: 0.8.4
  replicas: 3
  public: true
- name: shipping
  tag: 1.3.0
- name: mailer
  tag: 0.5.1
  replicas: 1
  settings:
    SENDER: "shop@example.com"
