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
