resource "kubernetes_role_binding_v1" "example" {
  metadata {
    name      = "support"
    namespace = "shop"
  }

  role_ref {
    api_group = "rbac.authorization.k8s.io"
    kind      = "Role"
    name      = "pod-reader"
  }

  subject {
    kind = "Group"
    name = "support"
  }
}
