resource "kubernetes_network_policy_v1" "example" {
  metadata {
    name      = "deny-ingress"
    namespace = "shop"
  }

  spec {
    policy_types = ["Ingress"]

    pod_selector {}
  }
}
