ephemeral "kubernetes_certificate_signing_request_v1" "example" {
  metadata {
    name = "visitor"
  }

  spec {
    request     = file("${path.module}/client.csr")
    signer_name = "kubernetes.io/kube-apiserver-client"
    usages      = ["client auth"]
  }
}
