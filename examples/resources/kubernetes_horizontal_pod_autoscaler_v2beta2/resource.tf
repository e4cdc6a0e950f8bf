resource "kubernetes_horizontal_pod_autoscaler_v2beta2" "example" {
  metadata {
    name      = "basket"
    namespace = "shop"
  }

  spec {
    max_replicas = 10

    scale_target_ref {
      api_version = "apps/v1"
      kind        = "Deployment"
      name        = "basket"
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
