package lifecycle_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/providertest"
)

func TestDocumentsMoveBetweenBundlesInOneApply(t *testing.T) {
	from, to := bundleAddress("from"), bundleAddress("to")
	var moving []string
	for i := range 20 {
		moving = append(moving, plainMap(fmt.Sprint("moving-", i)))
	}
	t.Parallel()
	for name, c := range map[string]struct {
		argument string
		order    []string
	}{
		"side by side":                   {},
		"the new bundle first":           {order: []string{to, from}},
		"the new one depends on the old": {argument: "depends_on = [" + from + "]"},
	} {
		t.Run(name, func(t *testing.T) {
			w := providertest.New(t)
			target := func(documents ...string) string {
				return providertest.Bundle.Resource("to", providertest.Documents(append(documents, plainMap("to"))...), c.argument)
			}
			w.Config(bundleOf("from", append(slices.Clone(moving), plainMap("from"))...), target()).Apply()
			uids := map[string]string{}
			for _, live := range w.List("v1 ConfigMap") {
				uids[live.Ref().Name] = live.UID()
			}

			result := w.Config(bundleOf("from", plainMap("from")), target(slices.Clone(moving)...)).RunInOrder(c.order...).Succeeded()
			for name, uid := range uids {
				if w.UID("v1 ConfigMap "+name) != uid {
					warnings := result
					warnings.Changes = nil
					warnings.Has("ConfigMap @ns/" + name)
				}
			}
			w.Settles()
			w.Destroy()
			for i := range moving {
				w.Gone(fmt.Sprint("v1 ConfigMap moving-", i))
			}
		})
	}
}

func TestTheLastBundleToLeaveDeletesASharedNamespace(t *testing.T) {
	blockOf := func(name string) string {
		return bundleOf(name, extraNamespace, `{apiVersion: v1, kind: ConfigMap, metadata: {name: `+name+`, namespace: "@ns-extra"}}`)
	}
	t.Parallel()
	for removed, kept := range map[string]string{"earlier": "later", "later": "earlier"} {
		t.Run("the "+removed+" is removed", func(t *testing.T) {
			w := providertest.New(t)
			w.Config(blockOf("earlier")).Apply()
			w.Config(blockOf("earlier"), blockOf("later")).Converges()
			w.Config(blockOf(kept)).Apply()
			stays(w, theExtraNamespace, "v1 ConfigMap @ns-extra/"+kept)
			w.Gone("v1 ConfigMap @ns-extra/" + removed)
			w.Settles()
			w.Destroy()
			w.Gone(theExtraNamespace)
		})
	}
}

func TestBundlesThatComeAndGoTogetherLeaveNothing(t *testing.T) {
	w := providertest.New(t)
	w.Config(bundleOf("a", plainMap("x")), bundleOf("b", plainMap("x")), bundleOf("c", plainMap("x"))).Converges()
	w.Destroy()
	w.Gone(theConfigMap)
}

func TestATwoStepMoveSurvivesAnEditOfTheOldBundle(t *testing.T) {
	w := providertest.New(t)
	w.Config(bundleOf("old", plainMap("x"), plainMap("other"))).Apply()
	uid := w.UID(theConfigMap)
	target := bundleOf("new", plainMap("x"))
	w.Config(bundleOf("old", plainMap("x"), plainMap("other")), target).Apply()
	// A change of ignore_fields writes every object of the old bundle again.
	edited := providertest.Documents(plainMap("x"), configMap("other", "{key: two}"))
	w.Config(providertest.Bundle.Resource("old", edited, `ignore_fields = ["data.unused"]`), target).Apply()
	w.Config(bundleOf("old", plainMap("other")), target).Apply()
	w.Holds(theConfigMap, "metadata.uid", uid)
	w.Settles()
}

func eachClaimant(t *testing.T, claimants []claimant, test func(*workspace, claimant)) {
	t.Helper()
	t.Parallel()
	for _, h := range claimants {
		t.Run(h.name, func(t *testing.T) { test(providertest.New(t), h) })
	}
}

func TestABundleSparesWhatASingleResourceTookOver(t *testing.T) {
	eachClaimant(t, singleClaimants, func(w *workspace, h claimant) {
		whole := bundleOf("b", plainMap("x"), plainMap("other"))
		w.Config(whole).Apply()
		uid := w.UID(theConfigMap)
		h.join(w, whole)
		w.Config(bundleOf("b", plainMap("other")), h.block("single")).Apply()
		w.Holds(theConfigMap, "metadata.uid", uid, "data.key", "one")
		w.Settles()
		w.Destroy()
		w.Gone(theConfigMap)
	})
}

func TestASingleResourceSparesWhatABundleClaims(t *testing.T) {
	eachClaimant(t, singleClaimants, func(w *workspace, h claimant) {
		w.Config(h.block("single")).Apply()
		uid := w.UID(theConfigMap)
		w.Config(h.block("single"), bundleOf("b", plainMap("x"))).Apply()
		w.Config(bundleOf("b", plainMap("x"))).Apply()
		w.Holds(theConfigMap, "metadata.uid", uid, "data.key", "one")
		w.Settles()
		w.Destroy()
		w.Gone(theConfigMap)
	})
}

func TestARestoredObjectIsStillPruned(t *testing.T) {
	restore := func(w *workspace, name string) {
		backup := w.Require(name)
		w.Delete(name)
		for _, field := range []string{"uid", "resourceVersion", "managedFields"} {
			backup.Remove("metadata", field)
		}
		w.Create("velero-server", backup)
	}
	w := providertest.New(t)
	w.Config(bundleOf("b", plainMap("x"), plainMap("other"))).Apply()
	restore(w, theConfigMap)
	w.Config(bundleOf("b", plainMap("other"))).Apply()
	w.Gone(theConfigMap)
	restore(w, "v1 ConfigMap other")
	w.Destroy()
	w.Gone("v1 ConfigMap other")
}

func TestAStrangerUnderTheSameNameIsNotPruned(t *testing.T) {
	w := providertest.New(t)
	w.Config(bundleOf("b", plainMap("x"), plainMap("other"))).Apply()
	w.Delete(theConfigMap)
	w.Put(plainMap("x"))
	version := w.Require(theConfigMap).ResourceVersion()
	w.Config(bundleOf("b", plainMap("other"))).Apply()
	w.Holds(theConfigMap, "metadata.resourceVersion", version)
}

// An object may have only the one annotation, applied together with its body.
func TestABundleWithTheFirstReleasesMarksStillPrunes(t *testing.T) {
	w := providertest.New(t)
	names := []string{"x", "shared", "other"}
	w.Config(bundleOf("b", plainMap("x"), plainMap("shared"), plainMap("other"))).Apply()
	for _, name := range names {
		w.Edit("v1 ConfigMap "+name, `{"metadata": {"annotations": null, "labels": null, "managedFields": [{}]}}`)
		w.Edit("v1 ConfigMap "+name, `{"data": null}`)
		marked := w.Object(plainMap(name))
		marked.Set(w.Attribute(bundleAddress("b"), "id"), "metadata", "annotations", "kubemux.io/bundle")
		_, err := w.Cluster.Client.Apply(t.Context(), "kubectl", marked)
		w.Check(err)
	}
	w.Settles()

	newcomer := bundleOf("new", plainMap("shared"))
	w.Config(bundleOf("b", plainMap("shared"), plainMap("other")), newcomer).Apply()
	w.Gone(theConfigMap)
	w.Config(bundleOf("b", plainMap("shared"), plainMap("other"))).Apply()
	stays(w, "v1 ConfigMap shared")
	w.Destroy()
	w.Gone("v1 ConfigMap shared", "v1 ConfigMap other")
}
