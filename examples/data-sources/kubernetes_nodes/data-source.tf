data "kubernetes_nodes" "example" {
  metadata {
    labels = { "kubernetes.io/os" = "linux" }
  }
}
