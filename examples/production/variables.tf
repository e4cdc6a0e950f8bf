variable "context" {
  description = "The kubeconfig's context."
  type        = string
  nullable    = false
}

variable "cluster_id" {
  description = "The UID of the Namespace kube-system. A run on any other cluster fails."
  type        = string
  nullable    = false
}

variable "database_password" {
  description = "The shop's password for its database. It reaches neither state nor a plan file."
  type        = string
  sensitive   = true
  ephemeral   = true
}
