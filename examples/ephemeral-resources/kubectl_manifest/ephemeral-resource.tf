ephemeral "kubectl_manifest" "example" {
  api_version = "v1"
  kind        = "Secret"
  namespace   = "shop"
  name        = "web"
  fields      = { password = "data.password" }
}
