data "kubernetes_ingress_v1" "example" {
  metadata {
    name      = "web"
    namespace = "shop"
  }
}
