apiVersion: v1
kind: Secret
metadata:
  name: login
stringData:
  mode: {{ .Values.mode }}
  # Only the generated value in state gives this again.
  key: x{{ randAlphaNum 12 | sha256sum | trunc 12 }}
