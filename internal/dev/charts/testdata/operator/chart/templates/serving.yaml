{{- $ca := genCA "operator" 365 }}
{{- $host := printf "%s.%s.svc" .Release.Name .Release.Namespace }}
{{- $certificate := genSignedCert $host nil (list $host) 365 $ca }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ .Release.Name }}-tls
type: kubernetes.io/tls
data:
  ca.crt: {{ $ca.Cert | b64enc }}
  tls.crt: {{ $certificate.Cert | b64enc }}
  tls.key: {{ $certificate.Key | b64enc }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: {{ .Release.Name }}
webhooks:
  - name: widgets.operator.example.com
    admissionReviewVersions: [v1]
    sideEffects: None
    clientConfig:
      caBundle: {{ $ca.Cert | b64enc }}
      service: {name: {{ .Release.Name }}, namespace: {{ .Release.Namespace }} }
    rules:
      - {apiGroups: [operator.example.com], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [widgets]}
---
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata:
  name: v1.usage.example.com
spec:
  group: usage.example.com
  version: v1
  groupPriorityMinimum: 100
  versionPriority: 100
  caBundle: {{ $ca.Cert | b64enc }}
  service: {name: {{ .Release.Name }}, namespace: {{ .Release.Namespace }} }
