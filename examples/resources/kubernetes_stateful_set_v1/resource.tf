resource "kubernetes_stateful_set_v1" "example" {
  metadata {
    name      = "db"
    namespace = "shop"
  }

  spec {
    service_name = "db"

    selector {
      match_labels = { app = "db" }
    }

    template {
      metadata {
        labels = { app = "db" }
      }

      spec {
        container {
          name  = "db"
          image = "db:1.4"
        }
      }
    }
  }
}
