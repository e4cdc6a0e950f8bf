resource "kubernetes_role_v1" "example" {
  metadata {
    name      = "pod-reader"
    namespace = "shop"
  }

  rule {
    api_groups = [""]
    resources  = ["pods"]
    verbs      = ["get", "list"]
  }
}
