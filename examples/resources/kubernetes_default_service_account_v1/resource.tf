resource "kubernetes_default_service_account_v1" "example" {
  metadata {
    namespace = "shop"
  }

  automount_service_account_token = false
}
