apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-ledger
  annotations:
    helm.sh/resource-policy: keep
