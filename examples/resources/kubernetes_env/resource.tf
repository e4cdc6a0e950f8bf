resource "kubernetes_env" "example" {
  api_version   = "apps/v1"
  kind          = "Deployment"
  container     = "proxy"
  field_manager = "team-env"

  metadata {
    name      = "proxy"
    namespace = "shop"
  }

  env {
    name  = "LOG_LEVEL"
    value = "debug"
  }
}
