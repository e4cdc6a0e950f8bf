data "kubernetes_all_namespaces" "example" {}
