apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
  labels:
    helm.sh/chart: {{ .Chart.Name }}-{{ .Chart.Version }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels:
      app: {{ .Release.Name }}
  template:
    metadata:
      labels:
        app: {{ .Release.Name }}
      annotations:
        checksum/settings: {{ include (print .Template.BasePath "/settings.yaml") . | sha256sum }}
    spec:
      containers:
        - name: app
          image: {{ .Chart.Name }}:{{ .Chart.AppVersion }}
