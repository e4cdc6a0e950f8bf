resource "kubernetes_labels" "example" {
  api_version   = "v1"
  kind          = "Namespace"
  field_manager = "team-labels"

  metadata {
    name = "shop"
  }

  labels = { team = "payments" }
}
