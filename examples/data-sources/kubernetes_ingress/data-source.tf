data "kubernetes_ingress" "example" {
  metadata {
    name      = "admin"
    namespace = "shop"
  }
}
