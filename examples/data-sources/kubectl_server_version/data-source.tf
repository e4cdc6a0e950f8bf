data "kubectl_server_version" "example" {}
