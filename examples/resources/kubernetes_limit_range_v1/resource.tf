resource "kubernetes_limit_range_v1" "example" {
  metadata {
    name      = "defaults"
    namespace = "shop"
  }

  spec {
    limit {
      type = "PersistentVolumeClaim"
      max  = { storage = "10Gi" }
    }
  }
}
