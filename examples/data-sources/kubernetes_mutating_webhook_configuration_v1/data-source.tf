data "kubernetes_mutating_webhook_configuration_v1" "example" {
  metadata {
    name = "defaults"
  }
}
