{{- /* Helm makes these anew in each upgrade. */}}
{{- $password := randAlphaNum 20 }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ .Release.Name }}
stringData:
  password: {{ $password | quote }}
  api-key: {{ .Values.apiKey | quote }}
  shop.ini: |
    color = {{ .Values.color }}
    password = {{ $password }}
    instance = {{ uuidv4 }}
