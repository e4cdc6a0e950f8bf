resource "kubernetes_config_map_v1" "example" {
  metadata {
    name      = "web"
    namespace = "shop"
  }

  data = {
    LOG_LEVEL = "info"
  }
}
