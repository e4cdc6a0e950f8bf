data "kubernetes_persistent_volume_v1" "example" {
  metadata {
    name = "archive"
  }
}
