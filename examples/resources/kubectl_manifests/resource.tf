resource "kubectl_manifests" "example" {
  # The order of the documents does not matter.
  yaml_body = <<-YAML
    apiVersion: v1
    kind: ConfigMap
    metadata:
      name: settings
      namespace: warehouse
    data:
      LOG_LEVEL: info
    ---
    apiVersion: v1
    kind: Namespace
    metadata:
      name: warehouse
  YAML
}
