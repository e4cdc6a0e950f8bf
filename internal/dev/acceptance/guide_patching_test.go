package acceptance

import (
	"context"
	"slices"
	"strings"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/acctest"
	"github.com/kubemux/terraform-provider-kubemux/internal/dev/testcluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

const (
	cloudStorageClass = `{apiVersion: storage.k8s.io/v1, kind: StorageClass, provisioner: example.com/disk,
metadata: {name: gp2, annotations: {storageclass.kubernetes.io/is-default-class: "true", other: stays}}}`
	cloudAddOns = `apiVersion: apps/v1
kind: DaemonSet
metadata: {name: aws-node, namespace: kube-system}
spec:
  selector: {matchLabels: {app: aws-node}}
  template:
    metadata: {labels: {app: aws-node}}
    spec:
      containers:
      - {name: aws-node, image: network, env: [{name: WARM_ENI_TARGET, value: "1"}]}
      - {name: agent, image: agent}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: coredns, namespace: kube-system}, data: {Corefile: as-installed}}`
)

func followPatching(w *guideRun, recipes []string) {
	const (
		class       = "storage.k8s.io/v1 StorageClass gp2"
		awsNode     = "apps/v1 DaemonSet kube-system/aws-node"
		coreDNS     = "v1 ConfigMap kube-system/coredns"
		annotations = "metadata.annotations"
		variables   = "spec.template.spec.containers[0].env"
	)
	w.Create("kubectl-create", w.Object(cloudStorageClass))
	for _, addOn := range w.Objects(cloudAddOns) {
		acctest.Must(w.Cluster.Client.Apply(w.T.Context(), "eks", addOn))(w.T)
	}
	output := `output "certificate" { value = nonsensitive(data.kubernetes_secret_v1.certificate.data["tls.crt"]) }`
	// Terraform folds warnings of one title together, which must not hide a second patch of an object.
	secondPatch := `resource "kubernetes_manifest_patch" "second" {
  api_version = "v1"
  kind        = "ConfigMap"
  namespace   = "kube-system"
  name        = "coredns"
  patch       = { data = { hosts = "from-the-second-patch" } }
}`
	w.File("Corefile", "corp.example.com:53 { forward . 10.0.0.2 }")
	w.configure(append(recipes, output, secondPatch)...)
	w.Do("plan").Has("as-installed", "from-the-second-patch", "ENABLE_PREFIX_DELEGATION", "is-default-class")

	// The operator makes the Secret only once the apply has looked for it.
	operated := make(chan error, 1)
	secret := w.Object(`{apiVersion: v1, kind: Secret, metadata: {name: web-tls, namespace: shop}, stringData: {tls.crt: issued}}`)
	w.Put(`{apiVersion: v1, kind: Namespace, metadata: {name: shop}}`)
	go func() { operated <- applyOnceAskedFor(w.Test, "secrets", secret) }()
	w.converges()
	w.Check(<-operated)
	w.Outputs(map[string]string{"certificate": `"issued"`})
	w.Holds(class, annotations, `{"other":"stays"}`)
	w.Holds(awsNode, "spec.template.spec.containers[1].name", "agent",
		variables, `[{"name":"WARM_ENI_TARGET","value":"1"},{"name":"ENABLE_PREFIX_DELEGATION","value":"true"}]`)
	w.Text(w.Require(coreDNS).String("data", "Corefile")).Has("corp.example.com:53")

	w.Destroy()
	w.Holds(class, annotations, `{"other":"stays","storageclass.kubernetes.io/is-default-class":"true"}`)
	w.Holds(awsNode, variables, `[{"name":"WARM_ENI_TARGET","value":"1"}]`)
	w.Holds(coreDNS, "data.Corefile", "as-installed")
	w.Require("v1 Secret shop/web-tls")
}

// applyOnceAskedFor makes an object after the provider's first request for its resource.
func applyOnceAskedFor(w *acctest.Test, resource string, made object.Object) error {
	ctx := w.T.Context()
	err := testcluster.Eventually(ctx, func(context.Context) (bool, error) {
		requests, err := w.Cluster.Requests(w.User)
		asked := slices.ContainsFunc(requests, func(r testcluster.Request) bool { return strings.Contains(r.URI, "/"+resource) })
		return asked, err
	})
	if err != nil {
		return err
	}
	_, err = w.Cluster.Client.Apply(ctx, "operator", made)
	return err
}
