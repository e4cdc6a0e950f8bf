data "kubernetes_service_v1" "example" {
  metadata {
    name      = "web"
    namespace = "shop"
  }
}
