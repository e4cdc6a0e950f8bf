# The states beside this file were written from it by dfdcf90. Never change or regenerate any of them.
variable "storage" {}

variable "namespace" {}

# The states hold "one". With "two", each object loses a key and gains one, and the bundle loses a document.
variable "edition" {
  default = "one"
}

provider "kubernetes" {
  state_storage = var.storage
}

provider "kubectl" {
  state_storage = var.storage
}

locals {
  data = { (var.edition) = "set" }

  config_maps = { for name in ["manifest", "client-side", "server-side", "bundled", "leaving"] : name => {
    apiVersion = "v1"
    kind       = "ConfigMap"
    metadata   = { name = name, namespace = var.namespace }
    data       = local.data
  } }

  secrets = { for name in ["kubectl", "bundled"] : name => {
    apiVersion = "v1"
    kind       = "Secret"
    metadata   = { name = name, namespace = var.namespace }
    stringData = local.data
  } }

  crds = { for name in ["kubectl", "manifest", "bundled"] : name => replace(
    replace(file("crd.yaml"), "GROUP", "${name}.${var.namespace}.example.com"),
    "How large it is.", "Edition ${var.edition}.",
  ) }
}

resource "kubernetes_config_map_v1" "typed" {
  metadata {
    name      = "typed"
    namespace = var.namespace
  }
  data = local.data
}

resource "kubernetes_secret_v1" "typed" {
  metadata {
    name      = "typed"
    namespace = var.namespace
  }
  data = local.data
}

resource "kubernetes_deployment_v1" "typed" {
  metadata {
    name      = "typed"
    namespace = var.namespace
  }
  spec {
    replicas = 0
    selector {
      match_labels = { app = "typed" }
    }
    template {
      metadata {
        labels = { app = "typed" }
      }
      spec {
        container {
          name  = "app"
          image = "app:${var.edition}"
          resources {
            limits = { cpu = "0.5" }
          }
        }
      }
    }
  }
}

resource "kubernetes_config_map_v1_data" "patch" {
  metadata {
    name      = "foreign"
    namespace = var.namespace
  }
  data = local.data
}

resource "kubernetes_manifest" "small" {
  manifest = local.config_maps.manifest
}

resource "kubernetes_manifest" "crd" {
  manifest = yamldecode(local.crds.manifest)
}

resource "kubectl_manifest" "client_side" {
  yaml_body = yamlencode(local.config_maps.client-side)
}

resource "kubectl_manifest" "server_side" {
  yaml_body         = yamlencode(local.config_maps.server-side)
  server_side_apply = true
}

resource "kubectl_manifest" "secret" {
  yaml_body = yamlencode(local.secrets.kubectl)
}

resource "kubectl_manifest" "crd" {
  yaml_body = local.crds.kubectl
}

resource "kubectl_manifests" "all" {
  yaml_body = join("---\n", compact([
    local.crds.bundled,
    yamlencode(local.config_maps.bundled),
    yamlencode(local.secrets.bundled),
    var.edition == "one" ? yamlencode(local.config_maps.leaving) : "",
  ]))
}

resource "kubernetes_manifest_patch" "restoring" {
  api_version      = "v1"
  kind             = "ConfigMap"
  namespace        = var.namespace
  name             = "foreign"
  patch            = { data = { restored = "patched" } }
  force_conflicts  = true
  destroy_behavior = "restore"
}

locals {
  released = { for name, metadata in {
    ruled  = { labels = { tier = "patched" } }
    spared = {}
    synced = { annotations = { "argocd.argoproj.io/sync-options" = "Delete=false", "argocd.argoproj.io/sync-wave" = "1" } }
    hook   = { annotations = { "helm.sh/hook" = "pre-install,pre-upgrade" } }
    } : name => yamlencode({
      apiVersion = "v1"
      kind       = "ConfigMap"
      metadata   = merge(metadata, { name = name, namespace = var.namespace })
      # The body is large enough to be packed.
      data = merge(local.data, { padding = name == "ruled" ? file("crd.yaml") : "none" })
  }) }

  expiring_job = yamlencode({
    apiVersion = "batch/v1"
    kind       = "Job"
    metadata   = { name = "expiring", namespace = var.namespace }
    spec = {
      ttlSecondsAfterFinished = 0
      template                = { spec = { restartPolicy = "Never", containers = [{ name = "app", image = "app" }] } }
    }
  })
}

resource "kubectl_manifests" "release" {
  yaml_body         = join("---\n", concat(values(local.released), [local.expiring_job]))
  honor_annotations = ["helm", "argocd"]
  wait_for_jobs     = true

  rule {
    label_selector = "tier=patched"
    patch          = yamlencode({ data = { rule = "applied" } })
  }

  rule {
    name       = "spared"
    apply_only = true
  }
}
