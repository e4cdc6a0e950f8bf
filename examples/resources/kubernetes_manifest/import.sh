terraform import kubernetes_manifest.web apiVersion=apps/v1,kind=Deployment,namespace=shop,name=web
terraform import kubernetes_manifest.web apps/v1//Deployment//web//shop
