apiVersion: v1
kind: List
metadata:
  name: accounts
items:
  - apiVersion: v1
    kind: ServiceAccount
    metadata:
      name: {{ .Release.Name }}
