resource "kubernetes_config_map_v1_data" "example" {
  metadata {
    name      = "shared"
    namespace = "shop"
  }

  data = { region = "north" }
}
