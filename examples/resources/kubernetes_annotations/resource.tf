resource "kubernetes_annotations" "example" {
  api_version   = "apps/v1"
  kind          = "Deployment"
  field_manager = "team-annotations"

  metadata {
    name      = "proxy"
    namespace = "shop"
  }

  annotations          = { owner = "payments" }
  template_annotations = { "example.com/scrape" = "true" }
}
