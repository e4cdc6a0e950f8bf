resource "kubernetes_manifest" "example" {
  manifest = {
    apiVersion = "v1"
    kind       = "ConfigMap"
    metadata = {
      name      = "features"
      namespace = "default"
    }
    data = {
      checkout = "new"
    }
  }
}
