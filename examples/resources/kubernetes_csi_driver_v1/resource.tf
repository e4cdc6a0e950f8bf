resource "kubernetes_csi_driver_v1" "example" {
  metadata {
    name = "disk.example.com"
  }

  spec {
    attach_required        = false
    volume_lifecycle_modes = ["Persistent"]
  }
}
