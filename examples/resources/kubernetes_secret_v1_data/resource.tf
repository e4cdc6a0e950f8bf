resource "kubernetes_secret_v1_data" "example" {
  metadata {
    name      = "shared"
    namespace = "shop"
  }

  data = { region = sensitive("north") }
}
