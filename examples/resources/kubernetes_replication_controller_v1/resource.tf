resource "kubernetes_replication_controller_v1" "example" {
  metadata {
    name      = "cache"
    namespace = "shop"
  }

  spec {
    selector = { app = "cache" }

    template {
      metadata {
        labels = { app = "cache" }
      }

      spec {
        container {
          name  = "cache"
          image = "cache:1.4"
        }
      }
    }
  }
}
