terraform {
  required_version = ">= 1.11" # For write-only arguments.

  required_providers {
    kubernetes = { source = "kubemux/kubernetes", version = "~> 0.1.0" }
    kubectl    = { source = "kubemux/kubectl", version = "~> 0.1.0" }
  }
}

# For EKS, GKE or AKS, give both a host and that cloud's block in place of the kubeconfig.
provider "kubernetes" {
  config_path    = "~/.kube/config"
  config_context = var.context
  cluster_id     = var.cluster_id
}

provider "kubectl" {
  config_path    = "~/.kube/config"
  config_context = var.context
  cluster_id     = var.cluster_id
}
