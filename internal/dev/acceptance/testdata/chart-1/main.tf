# The state beside this file has format 1 of a chart's attribute rendered. Never regenerate it, nor edit the chart.
terraform {
  required_providers {
    kubectl = { source = "kubemux/kubectl" }
  }
}

variable "mode" {
  default = "fast"
}

resource "kubectl_chart" "shop" {
  name             = "shop"
  namespace        = "chart-1"
  create_namespace = true
  chart            = "./chart"
  set              = [{ name = "mode", value = var.mode }]
}
