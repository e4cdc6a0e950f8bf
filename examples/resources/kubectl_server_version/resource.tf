resource "kubectl_server_version" "example" {
  triggers = { cluster = "blue" }
}
