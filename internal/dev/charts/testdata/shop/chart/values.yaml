replicas: 1
color: red
regions: []
apiKey: none
optional: null
global:
  tier: basic
orders:
  enabled: true
  size: 20
sessions:
  enabled: false
