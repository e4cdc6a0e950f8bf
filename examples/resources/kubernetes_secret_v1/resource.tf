variable "password" {
  type      = string
  sensitive = true
}

resource "kubernetes_secret_v1" "example" {
  metadata {
    name      = "web"
    namespace = "shop"
  }

  data = {
    password = var.password
  }
}
