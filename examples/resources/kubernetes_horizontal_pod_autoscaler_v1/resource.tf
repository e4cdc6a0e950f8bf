resource "kubernetes_horizontal_pod_autoscaler_v1" "example" {
  metadata {
    name      = "api"
    namespace = "shop"
  }

  spec {
    max_replicas                      = 10
    target_cpu_utilization_percentage = 70

    scale_target_ref {
      api_version = "apps/v1"
      kind        = "Deployment"
      name        = "api"
    }
  }
}
