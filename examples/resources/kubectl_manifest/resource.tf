resource "kubectl_manifest" "settings" {
  yaml_body = <<-YAML
    apiVersion: v1
    kind: ConfigMap
    metadata:
      name: settings
      namespace: default
    data:
      LOG_LEVEL: info
  YAML
}

# With yaml_body_wo, only the object's identity reaches state and plan files.
variable "api_key" {
  type      = string
  ephemeral = true
}

resource "kubectl_manifest" "api_key" {
  yaml_body_wo = yamlencode({
    apiVersion = "v1"
    kind       = "Secret"
    metadata   = { name = "api-key", namespace = "default" }
    stringData = { key = var.api_key }
  })

  server_side_apply = true # Otherwise an annotation repeats the body.
}
