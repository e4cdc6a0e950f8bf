data "kubectl_filename_list" "example" {
  pattern = "${path.module}/manifests/*.yaml"
}
