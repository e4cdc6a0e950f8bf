resource "kubernetes_cron_job" "example" {
  metadata {
    name      = "archive"
    namespace = "shop"
  }

  spec {
    schedule = "0 3 1 1 *"

    job_template {
      metadata {}

      spec {
        template {
          metadata {
            labels = { app = "archive" }
          }

          spec {
            container {
              name  = "archive"
              image = "archive:1.4"
            }
          }
        }
      }
    }
  }
}
