resource "kubernetes_namespace_v1" "shop" {
  metadata {
    name   = "shop"
    labels = { "pod-security.kubernetes.io/enforce" = "restricted" }
  }

  lifecycle {
    prevent_destroy = true # All that is in it would go too.
  }
}

locals {
  # What refers to this waits for the Namespace.
  namespace = kubernetes_namespace_v1.shop.metadata[0].name
}

# Kubernetes makes this account in each namespace, so it is patched and not created.
resource "kubernetes_manifest_patch" "no_default_token" {
  api_version = "v1"
  kind        = "ServiceAccount"
  namespace   = local.namespace
  name        = "default"

  patch            = { automountServiceAccountToken = false }
  destroy_behavior = "restore"
}

resource "kubernetes_secret_v1" "database" {
  metadata {
    name      = "database"
    namespace = local.namespace
  }

  data_wo          = { password = var.database_password }
  data_wo_revision = 1 # Raise it to apply a new password.
}

resource "kubectl_chart" "shop" {
  name      = "shop"
  namespace = local.namespace
  chart     = "${path.module}/charts/shop"

  values = [
    file("${path.module}/values.yaml"),
    yamlencode({
      database = {
        secretName = kubernetes_secret_v1.database.metadata[0].name
        # The pods restart when this changes.
        revision = kubernetes_secret_v1.database.data_wo_revision
      }
    }),
  ]

  # The chart's own ConfigMap restarts them too.
  restart_on_change = true

  # A pod that starts before the patch would get a token.
  depends_on = [kubernetes_manifest_patch.no_default_token]

  lifecycle {
    prevent_destroy = true
  }
}

# To upgrade, put the vendor's next release in this file's place. Your own changes go in rules.
resource "kubectl_manifests" "backup_operator" {
  yaml_body = file("${path.module}/releases/backup-operator.yaml")

  rule {
    kind  = "Deployment"
    patch = yamlencode({ spec = { replicas = 2 } })
  }
}

resource "kubectl_manifest" "backup" {
  for_each = { for name in fileset("${path.module}/backups", "*.yaml") : name => name }

  yaml_body          = file("${path.module}/backups/${each.key}")
  override_namespace = local.namespace
  server_side_apply  = true

  # They are created once the operator is ready, and deleted while it still runs.
  depends_on = [kubectl_manifests.backup_operator]
}
