apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}
data:
  regions: {{ join "," .Values.regions | quote }}
  kubernetes: {{ .Capabilities.KubeVersion.Minor | quote }}
  budgets: {{ .Capabilities.APIVersions.Has "policy/v1/PodDisruptionBudget" | quote }}
  monitors: {{ .Capabilities.APIVersions.Has "monitoring.example.com/v1" | quote }}
  system: {{ dig "metadata" "name" "not found" (lookup "v1" "Namespace" "" "kube-system") }}
  {{- /* Helm 3 and Helm 4 differ in a default that is null, and in the blank lines at the end of a file. */}}
  {{- if hasKey .Values "optional" }}
  optional: ""
  {{- end }}
  banner: |+
    Welcome
{{ "" }}
