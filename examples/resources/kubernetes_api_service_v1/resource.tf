resource "kubernetes_api_service_v1" "example" {
  metadata {
    name = "v1.orders.example.com"
  }

  spec {
    group                  = "orders.example.com"
    version                = "v1"
    group_priority_minimum = 1000
    version_priority       = 15
  }
}
