data "kubectl_path_documents" "example" {
  pattern = "${path.module}/manifests/*.yaml"
  vars    = { image = "web:1.4" }
}
