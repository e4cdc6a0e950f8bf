resource "kubernetes_validating_webhook_configuration" "example" {
  metadata {
    name = "quota"
  }

  webhook {
    name                      = "quota.example.com"
    admission_review_versions = ["v1"]
    side_effects              = "None"

    client_config {
      service {
        name      = "policy"
        namespace = "shop"
      }
    }

    rule {
      api_groups   = ["example.com"]
      api_versions = ["v1"]
      operations   = ["CREATE"]
      resources    = ["orders"]
    }
  }
}
