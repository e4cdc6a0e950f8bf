resource "kubernetes_csi_driver" "example" {
  metadata {
    name = "tape.example.com"
  }

  spec {
    attach_required        = false
    volume_lifecycle_modes = ["Persistent"]
  }
}
