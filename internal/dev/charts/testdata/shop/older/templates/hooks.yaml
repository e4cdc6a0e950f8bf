apiVersion: batch/v1
kind: Job
metadata:
  name: {{ .Release.Name }}-migrate
  annotations:
    helm.sh/hook: pre-install,pre-upgrade
    helm.sh/hook-delete-policy: hook-succeeded
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
        - {name: migrate, image: "shop:{{ .Chart.AppVersion }}"}
{{- /* Each of these shows that its event has happened. */}}
{{- range list "post-install" "post-upgrade" "pre-delete" "test" }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $.Release.Name }}-{{ . }}
  annotations:
    helm.sh/hook: {{ . }}
data:
  version: {{ $.Chart.Version }}
{{- end }}
