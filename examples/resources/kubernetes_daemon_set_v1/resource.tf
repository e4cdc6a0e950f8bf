resource "kubernetes_daemon_set_v1" "example" {
  metadata {
    name      = "agent"
    namespace = "shop"
  }

  spec {
    selector {
      match_labels = { app = "agent" }
    }

    template {
      metadata {
        labels = { app = "agent" }
      }

      spec {
        container {
          name  = "agent"
          image = "agent:1.4"
        }
      }
    }
  }
}
