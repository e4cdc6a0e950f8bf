output "decoded" {
  value = provider::kubernetes::manifest_decode(file("${path.module}/object.yaml"))
}
