data "kubectl_file_documents" "example" {
  content = file("${path.module}/bundle.yaml")
}

resource "kubectl_manifest" "each" {
  for_each  = data.kubectl_file_documents.example.manifests
  yaml_body = each.value
}
