data "kubernetes_endpoints_v1" "example" {
  metadata {
    name      = "mainframe"
    namespace = "shop"
  }
}
