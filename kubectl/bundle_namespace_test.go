package kubectl_test

import (
	"strings"
	"testing"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/providertest"
)

const (
	byDefault = `default_namespace = "@ns"`

	clusterRole = `{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: "@ns"}}`
	homelessMap = `{apiVersion: v1, kind: ConfigMap, metadata: {name: x}}`
	region      = `{apiVersion: "@ns.example.com/v1", kind: Region, metadata: {name: x}, size: 1}`
	regions     = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: "regions.@ns.example.com"},
  spec: {group: "@ns.example.com", scope: Cluster, names: {kind: Region, plural: regions}, versions: [{name: v1, served: true, storage: true,
    schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}`
)

// eachStorage runs a test with the last body in state, and without it. The comment makes a body large enough to be packed.
func eachStorage(t *testing.T, test func(w *workspace, comment string)) {
	t.Parallel()
	for _, mode := range []string{"auto", "hash"} {
		t.Run(mode, func(t *testing.T) {
			w := providertest.New(t)
			w.Provider = providertest.Storage(mode)
			test(w, "# "+strings.Repeat("padding ", 3000)+"\n")
		})
	}
}

func TestANamespaceArgumentThatMovesNothingWritesNothing(t *testing.T) {
	eachStorage(t, func(w *workspace, comment string) {
		hook := `{apiVersion: v1, kind: ConfigMap, metadata: {name: hook, namespace: "@ns", annotations: {helm.sh/hook: pre-upgrade}}}`
		body := comment + documents(configMap("x", "{}"), clusterRole, regions, region, hook)
		w.Config(bundle(body, honorHelm, inOurs)).Converges()
		for _, argument := range []string{"", byDefault, `default_namespace = "other"`, inOurs, byDefault, ""} {
			w.Requests()
			// With another text, state_storage = "hash" has no last body.
			body += "\n# An edit."
			w.Config(bundle(body, honorHelm, argument)).Converges().Has("Nothing is written")
			w.WroteNothing()
		}

		w.Config(bundle(body, honorHelm, byDefault)).Apply()
		w.Edit("@ns.example.com/v1 Region x", `{"size": 2}`)
		w.Refresh()
		same(w, "whether the drift names the object", strings.HasPrefix(w.Attribute(theBundle, "drift"), "Region x: "), true)
		w.Config(bundle(body, honorHelm, providertest.Bundle.Force)).Converges().Has("repair Region x", "size: 2 -> 1").Lacks("run ")

		edited := strings.Replace(body, "size: 1", "size: 3", 1)
		w.Config(bundle(edited, honorHelm, byDefault)).Converges().
			Has("change Region x", "size: 1 -> 3", "run ConfigMap", "1 to change").Lacks("metadata.namespace")
	})
}

func TestASingleObjectIsNotWrittenForANamespaceThatItLacks(t *testing.T) {
	w := providertest.New(t)
	w.Config(providertest.ClientSide.Resource("x", clusterRole, inOurs)).Converges()
	for _, argument := range []string{"", `override_namespace = "other"`, inOurs} {
		w.Requests()
		w.Config(providertest.ClientSide.Resource("x", clusterRole, argument)).Converges().Has("Nothing is written").Lacks(" id = ")
		w.WroteNothing()
	}
}

func TestDefaultNamespaceFillsOnlyAMissingOne(t *testing.T) {
	w := providertest.New(t)
	w.Put(ownNamespace)
	body := documents(
		homelessMap,
		`{apiVersion: v1, kind: ConfigMap, metadata: {name: blank, namespace: ""}}`,
		`{apiVersion: v1, kind: ConfigMap, metadata: {name: named, namespace: "@ns-own"}}`,
		annotatedMap("hook", "helm.sh/hook: pre-install"),
	)
	w.Config(bundle(body, honorHelm, byDefault, inOurs)).Fails().Has("default_namespace", "override_namespace")
	w.Config(bundle(body, honorHelm, `default_namespace = unknown("@ns")`)).Converges()
	stays(w, theConfigMap, "v1 ConfigMap blank", "v1 ConfigMap hook", "v1 ConfigMap @ns-own/named")
	w.Gone("v1 ConfigMap named")
}

func TestAnotherDefaultNamespaceMovesObjectsAndKeepsData(t *testing.T) {
	w := providertest.New(t)
	w.Put(ownNamespace)
	body := documents(homelessMap, clusterRole, `{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: x},
  spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}`)
	w.Config(bundle(body, byDefault)).Apply()
	w.Config(bundle(body, `default_namespace = "@ns-own"`)).Converges().
		Has("add ConfigMap @ns-own/x", "prune ConfigMap @ns/x", "forget PersistentVolumeClaim @ns/x").Lacks("ClusterRole")
	w.Gone(theConfigMap)
	stays(w, "v1 PersistentVolumeClaim x", "v1 ConfigMap @ns-own/x", "rbac.authorization.k8s.io/v1 ClusterRole @ns")
}
