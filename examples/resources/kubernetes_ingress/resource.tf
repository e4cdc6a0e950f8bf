resource "kubernetes_ingress" "example" {
  metadata {
    name      = "admin"
    namespace = "shop"
  }

  spec {
    backend {
      service_name = "admin"
      service_port = 80
    }
  }
}
