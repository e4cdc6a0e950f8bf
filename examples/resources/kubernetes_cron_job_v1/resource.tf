resource "kubernetes_cron_job_v1" "example" {
  metadata {
    name      = "report"
    namespace = "shop"
  }

  spec {
    schedule = "0 3 1 1 *"

    job_template {
      metadata {}

      spec {
        template {
          metadata {
            labels = { app = "report" }
          }

          spec {
            container {
              name  = "report"
              image = "report:1.4"
            }
          }
        }
      }
    }
  }
}
