resource "kubernetes_validating_webhook_configuration_v1" "example" {
  metadata {
    name = "policy"
  }

  webhook {
    name                      = "policy.example.com"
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
