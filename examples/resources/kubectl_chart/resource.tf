resource "kubectl_chart" "web" {
  name             = "web"
  namespace        = "shop"
  create_namespace = true

  repository = "oci://registry.example.com/charts"
  chart      = "web"
  version    = "1.4.2"

  values = [yamlencode({ replicas = 2 })]
}
