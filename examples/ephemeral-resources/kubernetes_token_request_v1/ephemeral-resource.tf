ephemeral "kubernetes_token_request_v1" "example" {
  metadata {
    name      = "deployer"
    namespace = "shop"
  }

  spec {
    expiration_seconds = 3600
  }
}
