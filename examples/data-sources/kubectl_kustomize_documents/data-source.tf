data "kubectl_kustomize_documents" "example" {
  target = "${path.module}/overlays/production"
}
