resource "kubernetes_ingress_class_v1" "example" {
  metadata {
    name = "public"
  }

  spec {
    controller = "example.com/ingress"
  }
}
