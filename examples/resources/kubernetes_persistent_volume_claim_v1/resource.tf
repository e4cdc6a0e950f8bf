resource "kubernetes_persistent_volume_claim_v1" "example" {
  metadata {
    name      = "uploads"
    namespace = "shop"
  }

  wait_until_bound = false

  spec {
    access_modes = ["ReadWriteOnce"]

    resources {
      requests = { storage = "1Gi" }
    }
  }
}
