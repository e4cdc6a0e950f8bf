resource "kubernetes_job_v1" "example" {
  metadata {
    name      = "migrate"
    namespace = "shop"
  }

  spec {
    template {
      metadata {
        labels = { app = "migrate" }
      }

      spec {
        container {
          name  = "migrate"
          image = "migrate:1.4"
        }
      }
    }
  }
}
