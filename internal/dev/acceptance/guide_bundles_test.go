package acceptance

import (
	"fmt"
	"strings"
)

// operatorRelease has the shape of cert-manager's release file, with each object before those that it needs.
func operatorRelease(version string) string {
	return fmt.Sprintf(`apiVersion: apps/v1
kind: Deployment
metadata: {name: cert-manager, namespace: cert-manager}
spec:
  replicas: 1
  selector: {matchLabels: {app: cert-manager}}
  template:
    metadata: {labels: {app: cert-manager}}
    spec: {serviceAccountName: cert-manager, containers: [{name: controller, image: "controller:%[1]s"}]}
---
{apiVersion: v1, kind: ServiceAccount, metadata: {name: cert-manager, namespace: cert-manager}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: only-in-%[1]s, namespace: cert-manager}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: clusterissuers.cert-manager.io}
spec:
  group: cert-manager.io
  scope: Cluster
  names: {kind: ClusterIssuer, plural: clusterissuers}
  versions:
  - name: v1
    served: true
    storage: true
    schema: {openAPIV3Schema: {type: object, description: %[1]s, x-kubernetes-preserve-unknown-fields: true}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: cert-manager}}
`, version)
}

func followBundles(w *guideRun, blocks []string) {
	const (
		controller = "apps/v1 Deployment cert-manager/cert-manager"
		crd        = "apiextensions.k8s.io/v1 CustomResourceDefinition clusterissuers.cert-manager.io"
		issuer     = "cert-manager.io/v1 ClusterIssuer self-signed"
	)
	install, rules := blocks[0], blocks[1]
	w.File("cert-manager.yaml", operatorRelease("v1"))
	w.apply(install)
	w.Holds(controller, "status.readyReplicas", "1")
	w.Holds(issuer, "spec", `{"selfSigned":{}}`)
	installed := w.uids(controller, crd, issuer)

	w.File("cert-manager.yaml", operatorRelease("v2"))
	w.converges().Has("change Deployment cert-manager/cert-manager", "prune ConfigMap cert-manager/only-in-v1")
	w.Holds(controller, "spec.template.spec.containers[0].image", "controller:v2")
	w.Holds(crd, "spec.versions[0].schema.openAPIV3Schema.description", "v2")
	w.Gone("v1 ConfigMap cert-manager/only-in-v1")
	same(w.Test, "the UIDs", w.uids(controller, crd, issuer), installed)

	w.apply(rules)
	w.Holds(controller, "spec.minReadySeconds", "10")
	w.Edit(controller, `{"spec":{"replicas":2}}`)
	w.Settles()

	w.Destroy()
	w.Gone(controller)
	w.Require(crd)
}

const shopApp = `{apiVersion: v1, kind: ConfigMap, metadata: {name: settings, namespace: shop}, data: {key: value}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: shop}}
`

func followForEach(w *guideRun, blocks []string) {
	forEach, bundle, inTwoSteps := blocks[0], blocks[1], blocks[2]
	objects := []string{"v1 Namespace shop", "v1 ConfigMap shop/settings"}
	w.File("app.yaml", shopApp)
	w.apply(forEach)
	created := w.uids(objects...)

	w.Config(forEach, bundle).Apply()
	w.apply(bundle)
	same(w.Test, "the UIDs", w.uids(objects...), created)

	w.apply(forEach, bundle)
	w.apply(forEach)
	same(w.Test, "the UIDs", w.uids(objects...), created)

	// The last example is for objects that do not exist yet.
	w.Do("state", "rm", "kubectl_manifest.app")
	w.File("app.yaml", strings.ReplaceAll(shopApp, "shop", "depot"))
	w.apply(inTwoSteps)
	w.Holds("v1 ConfigMap depot/settings", "data.key", "value")
	same(w.Test, "the first resource's kind", w.State().Attributes("kubectl_manifest.first")["kind"], "Namespace")
}

func followDryRun(w *guideRun, blocks []string) {
	const refusal = "must be greater than or equal to 0"
	w.configure(blocks[0], manifest.of("x", deployment("x", -1, "{name: app, image: app}", "")))
	w.Do("plan").Has("Warning:", refusal)
	w.Gone(theDeployment)
	w.apply(blocks[0], manifest.of("x", deployment("x", 1, "{name: app, image: app}", ""))).Lacks(refusal)
	w.Holds(theDeployment, "spec.replicas", "1")
}

func followControllers(w *guideRun, blocks []string) {
	app := manifest.of("x", deployment("x", 0, "{name: app, image: app}", ""))
	w.apply(blocks[0], app)
	w.EditAs("my-injector", theDeployment, `[{"op":"add","path":"/spec/template/spec/containers/-","value":{"name":"sidecar","image":"mesh"}}]`)
	w.apply(blocks[0], app)
	w.Holds(theDeployment, "spec.template.spec.containers[1].name", "sidecar")
	w.configure(app)
	w.Do("plan").Has(`added by "my-injector"`)
}
