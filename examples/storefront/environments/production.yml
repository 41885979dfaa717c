environment: production
services:
- {name: web, port: 8080, replicas: 4, public: true, front_door: true}
- {name: cart, uses_database: true}
- {name: catalog, replicas: 3, public: true, uses_database: true}
database:
  host: postgres.data.svc
