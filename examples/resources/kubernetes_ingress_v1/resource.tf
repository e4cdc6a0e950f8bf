resource "kubernetes_ingress_v1" "example" {
  metadata {
    name      = "web"
    namespace = "shop"
  }

  spec {
    default_backend {
      service {
        name = "web"

        port {
          number = 80
        }
      }
    }
  }
}
