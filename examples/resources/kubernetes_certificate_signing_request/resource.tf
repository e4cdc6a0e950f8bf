resource "kubernetes_certificate_signing_request" "example" {
  metadata {
    name = "old-client"
  }

  spec {
    request     = file("${path.module}/client.csr")
    signer_name = "kubernetes.io/kube-apiserver-client"
    usages      = ["client auth"]
  }
}
