data "kubernetes_endpoint_slice_v1" "example" {
  metadata {
    name      = "mainframe"
    namespace = "shop"
  }
}
