image: registry.example.com/shop
replicas: 2
logLevel: info
database:
  secretName: ""
  revision: 0
