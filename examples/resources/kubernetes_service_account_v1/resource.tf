resource "kubernetes_service_account_v1" "example" {
  metadata {
    name      = "web"
    namespace = "shop"
  }
}
