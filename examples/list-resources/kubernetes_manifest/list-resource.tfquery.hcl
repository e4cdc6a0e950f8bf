# terraform query -generate-config-out=found.tf
list "kubernetes_manifest" "deployments" {
  provider = kubernetes

  config {
    api_version = "apps/v1"
    kind        = "Deployment"
    namespace   = "shop"
  }
}
