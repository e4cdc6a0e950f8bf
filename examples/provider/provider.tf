terraform {
  required_providers {
    kubernetes = { source = "kubemux/kubernetes" }
    kubectl    = { source = "kubemux/kubectl" }
  }
}

provider "kubernetes" {
  config_path = "~/.kube/config"
}

provider "kubectl" {
  config_path = "~/.kube/config"
}
