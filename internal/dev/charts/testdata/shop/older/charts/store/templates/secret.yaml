{{- /* This password outlives Helm's own upgrades, by a lookup. */}}
{{- $name := printf "%s-%s" .Release.Name .Chart.Name }}
{{- $live := lookup "v1" "Secret" .Release.Namespace $name }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ $name }}
data:
  password: {{ dig "data" "password" (randAlphaNum 16 | b64enc) $live }}
  settings: {{ printf "size=%v tier=%s" .Values.size .Values.global.tier | b64enc }}
