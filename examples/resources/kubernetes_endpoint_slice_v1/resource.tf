resource "kubernetes_endpoint_slice_v1" "example" {
  metadata {
    name      = "mainframe"
    namespace = "shop"
  }

  address_type = "IPv4"

  endpoint {
    addresses = ["192.0.2.10"]

    condition {
      ready = true
    }
  }

  port {
    name         = "db"
    port         = "5432"
    app_protocol = "postgresql"
  }
}
