resource "kubernetes_persistent_volume_v1" "example" {
  metadata {
    name = "archive"
  }

  spec {
    capacity     = { storage = "5Gi" }
    access_modes = ["ReadWriteMany"]

    persistent_volume_source {
      nfs {
        server = "nfs.example.com"
        path   = "/archive"
      }
    }
  }
}
