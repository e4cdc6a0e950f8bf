apiVersion: v2
name: shop
version: 1.0.0
appVersion: "1"
dependencies:
  - {name: store, version: 1.0.0, alias: orders, condition: orders.enabled}
  - {name: store, version: 1.0.0, alias: sessions, condition: sessions.enabled}
