resource "kubernetes_horizontal_pod_autoscaler" "example" {
  metadata {
    name      = "search"
    namespace = "shop"
  }

  spec {
    max_replicas = 10

    scale_target_ref {
      api_version = "apps/v1"
      kind        = "Deployment"
      name        = "search"
    }
  }
}
