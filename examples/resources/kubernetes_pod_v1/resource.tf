resource "kubernetes_pod_v1" "example" {
  metadata {
    name      = "shell"
    namespace = "shop"
  }

  spec {
    container {
      name  = "shell"
      image = "shell:1.4"
    }
  }
}
