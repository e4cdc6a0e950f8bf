resource "kubernetes_pod_disruption_budget" "example" {
  metadata {
    name      = "admin"
    namespace = "shop"
  }

  spec {
    max_unavailable = "1"

    selector {
      match_labels = { app = "web" }
    }
  }
}
