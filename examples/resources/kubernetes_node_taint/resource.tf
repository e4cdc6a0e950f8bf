resource "kubernetes_node_taint" "example" {
  metadata {
    name = "worker-1"
  }

  force = true

  taint {
    key    = "dedicated"
    value  = "batch"
    effect = "NoSchedule"
  }
}
