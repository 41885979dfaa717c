environment: staging
namespace: storefront-staging
domain: staging.shop.example
image:
  tag: 1.5.0-rc.1
