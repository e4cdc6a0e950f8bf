data "kubernetes_server_version" "example" {}
