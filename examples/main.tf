# `make demo` applies this on a cluster of its own. Both providers take it from KUBE_CONFIG_PATH.
terraform {
  required_providers {
    kubernetes = { source = "kubemux/kubernetes" }
    kubectl    = { source = "kubemux/kubectl" }
  }
}

variable "dir" {
  description = "A folder of YAML files, with one object in each."
  type        = string
  default     = "crds"
}

resource "kubernetes_namespace_v1" "demo" {
  metadata {
    name = "kubemux-demo"
  }
}

resource "kubectl_manifest" "crd" {
  for_each  = fileset(var.dir, "*.{yaml,yml}")
  yaml_body = file("${var.dir}/${each.key}")
}
