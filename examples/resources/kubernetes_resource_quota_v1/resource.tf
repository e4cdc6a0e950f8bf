resource "kubernetes_resource_quota_v1" "example" {
  metadata {
    name      = "pods"
    namespace = "shop"
  }

  spec {
    hard = { pods = 50 }
  }
}
