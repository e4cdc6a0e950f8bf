data "kubernetes_resources" "example" {
  api_version    = "v1"
  kind           = "ConfigMap"
  namespace      = "shop"
  label_selector = "app=web"
}
