resource "kubernetes_validating_admission_policy_v1" "example" {
  metadata = {
    name = "order-size"
  }

  spec = {
    failure_policy    = "Fail"
    audit_annotations = [{ key = "items", value_expression = "string(size(object.spec.items))" }]
    validations       = [{ expression = "size(object.spec.items) < 100", message = "The order is too large." }]

    match_constraints = {
      resource_rules = [{
        api_groups   = ["example.com"]
        api_versions = ["v1"]
        operations   = ["CREATE"]
        resources    = ["orders"]
      }]
    }
  }
}
