resource "kubernetes_horizontal_pod_autoscaler_v2" "example" {
  metadata {
    name      = "checkout"
    namespace = "shop"
  }

  spec {
    max_replicas = 10

    scale_target_ref {
      api_version = "apps/v1"
      kind        = "Deployment"
      name        = "checkout"
    }

    metric {
      type = "Resource"

      resource {
        name = "cpu"

        target {
          type                = "Utilization"
          average_utilization = 70
        }
      }
    }
  }
}
