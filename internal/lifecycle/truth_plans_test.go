package lifecycle_test

import (
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/kubetest"
	"github.com/kubemux/terraform-provider-kubemux/internal/dev/providertest"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// State then holds the new YAML, and so lacks the last body of each object that the apply did not reach.
func TestTheRetryOfABundleShowsWhatItRemoves(t *testing.T) {
	w := providertest.New(t)
	before := app{container: "image: one, workingDir: /srv", pod: "securityContext: {runAsNonRoot: true}"}
	after := app{container: "image: two"}
	w.Config(bundleOf("b", before.String())).Apply()
	w.Config(bundleOf("b", after.String(), refusedEarly)).Fails()
	w.Config(bundleOf("b", after.String())).Plan().
		Has(`.workingDir: "/srv" -> (absent)`, `.securityContext.runAsNonRoot: true -> (absent)`).
		Lacks("dnsPolicy", "terminationMessagePath", "annotations", "namespace: \"@ns\" ->")
	w.Converges()
	w.Holds(theDeployment, theContainer+".workingDir", "null")
}

func TestWithOnlyAHashInStateAPlanShowsWhatItRemoves(t *testing.T) {
	providertest.Each(t, families, func(w *workspace, f family) {
		large := "large: " + strings.Repeat("x", object.Threshold)
		w.Config(providertest.Storage("hash"), f.Resource("x", configMap("x", "{dropped: one, "+large+"}"))).Apply()
		w.Edit(theConfigMap, `{"data":{"foreign":"kept"}}`)
		w.Config(providertest.Storage("hash"), f.Resource("x", configMap("x", "{"+large+"}")))
		w.Converges().Has("data.dropped").Lacks("data.foreign")
		w.Holds(theConfigMap, "data.dropped", "null", "data.foreign", "kept")
	})
}

func TestAPlanShowsTheLiveValueOfAFieldThatIsNoLongerIgnored(t *testing.T) {
	providertest.Each(t, families, func(w *workspace, f family) {
		body := configMap("x", "{key: ours}")
		configure(w, f, body, f.Force, ignoring(f, "data.key")).Apply()
		w.Edit(theConfigMap, `{"data":{"key":"theirs"}}`)
		w.Settles()
		shown := `data.key: "theirs" -> "ours"`
		if f == providertest.Manifest {
			shown = "data.key: changed"
		}
		configure(w, f, body, f.Force).Converges().Has(shown)
		w.Holds(theConfigMap, "data.key", "ours")
	})
}

func TestDriftBesideAnEditIsNotCalledTheConfiguredValue(t *testing.T) {
	providertest.Each(t, families, func(w *workspace, f family) {
		configure(w, f, configMap("x", "{key: one}"), f.Force).Apply()
		w.Edit(theConfigMap, `{"data":{"key":"edited"}}`)
		w.Plan().Has("(live -> configured)")
		configure(w, f, configMap("x", "{key: two}"), f.Force).Plan().Has("(live -> last applied)").Lacks("(live -> configured)")
	})
}

func TestAPlanFailsOnAReplacementThatIsInvalid(t *testing.T) {
	providertest.Each(t, families, func(w *workspace, f family) {
		binding := func(kind string) string {
			return `{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: x, namespace: "@ns"},
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ` + kind + `, name: reader}}`
		}
		configure(w, f, binding("Role"), "replace_on_immutable = true").Apply()
		configure(w, f, binding("Nonsense"), "replace_on_immutable = true").TryPlan().Failed().
			Has("RoleBinding", "Unsupported value", "Correct the configuration").Lacks("terraform taint", "set replace_on_immutable")
	})
}

func TestTheRetryOfABundleSaysWhyItRepairsAnUnchangedObject(t *testing.T) {
	w := providertest.New(t)
	w.Config(bundleOf("b", configMap("x", "{key: one}"))).Apply()
	w.Config(bundleOf("b", configMap("x", "{key: two}"), refusedLate)).Fails()
	w.Config(bundleOf("b", configMap("x", "{key: two}"))).Converges().Has("repair ConfigMap @ns/x\n    The last apply ended before")
}

// The server fills these in from the old object, even in an update of the whole object.
func TestAServiceFieldThatTheServerRetainsIsAWarning(t *testing.T) {
	providertest.Each(t, families, func(w *workspace, f family) {
		ports := "selector: {app: x}, ports: " + listOf(metrics)
		configure(w, f, service(ports+", clusterIP: None, ipFamilyPolicy: PreferDualStack, sessionAffinity: None")).Apply()
		configure(w, f, service(ports)).Converges().
			Has("A removed field stays", "spec.clusterIP has left", "spec.ipFamilyPolicy has left").
			Lacks("spec.sessionAffinity has left")
	})
}

func TestAPlanWarnsOfAnObjectThatIsBeingDeleted(t *testing.T) {
	const warning = "Someone has deleted ConfigMap @ns/x"
	t.Parallel()
	for _, each := range allClaimants {
		t.Run(each.name, func(t *testing.T) {
			w := providertest.New(t)
			w.Config(each.block("x")).Converges().Lacks(warning)
			w.Edit(theConfigMap, `{"metadata":{"finalizers":["example.com/hold"]}}`)
			collection := kubetest.Must(w.Cluster.Client.Resource(w.Require(theConfigMap).Ref()))(t)
			w.Check(collection.Delete(t.Context(), "x", metav1.DeleteOptions{}))
			w.Refresh()
			w.Plan().Has(warning, "example.com/hold")
			w.Edit(theConfigMap, `{"metadata":{"finalizers":null}}`)
			w.Converges().Lacks(warning)
			stays(w, theConfigMap)
		})
	}
}
