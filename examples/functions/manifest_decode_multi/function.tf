output "all_decoded" {
  value = provider::kubernetes::manifest_decode_multi(file("${path.module}/bundle.yaml"))
}
