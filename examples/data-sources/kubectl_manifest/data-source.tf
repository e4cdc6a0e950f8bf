data "kubectl_manifest" "example" {
  api_version = "v1"
  kind        = "Service"
  namespace   = "shop"
  name        = "web"
  fields      = { address = "spec.clusterIP" }
}
