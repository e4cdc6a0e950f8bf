{{- /* Only the chart's own crds folder brings this API. */}}
{{- if .Capabilities.APIVersions.Has "operator.example.com/v1" }}
apiVersion: operator.example.com/v1
kind: Widget
metadata:
  name: {{ .Release.Name }}
spec:
  size: 1
{{- end }}
