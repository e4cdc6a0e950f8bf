data "kubernetes_pod_v1" "example" {
  metadata {
    name      = "shell"
    namespace = "shop"
  }
}
