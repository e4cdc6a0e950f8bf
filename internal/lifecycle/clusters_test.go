package lifecycle_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/kubetest"
	"github.com/kubemux/terraform-provider-kubemux/internal/dev/providertest"
	"github.com/kubemux/terraform-provider-kubemux/internal/dev/testcluster"
)

const (
	otherCluster   = "The state belongs to another cluster"
	changedCluster = "The cluster has changed"
)

// patchers each set the key patched in the ConfigMap x.
var patchers = []claimant{
	{"patch", "kubernetes_manifest_patch", func(name string) string {
		return fmt.Sprintf(`resource "kubernetes_manifest_patch" %q {
  api_version      = "v1"
  kind             = "ConfigMap"
  namespace        = "@ns"
  name             = "x"
  patch            = { data = { patched = "one" } }
  destroy_behavior = "restore"
}`, name)
	}},
	{"typed patch", "kubernetes_config_map_v1_data", func(name string) string {
		return fmt.Sprintf(`resource "kubernetes_config_map_v1_data" %q {
  metadata {
    name      = "x"
    namespace = "@ns"
  }
  data = { patched = "one" }
}`, name)
	}},
}

func (h claimant) patches() bool {
	return slices.ContainsFunc(patchers, func(patcher claimant) bool { return patcher.name == h.name })
}

func identityOf(s *kubetest.Scope) string { return s.UID("v1 Namespace kube-system") }

// secondCluster returns the test's namespace on another cluster, with some objects in it.
func secondCluster(w *workspace, objects ...string) *kubetest.Scope {
	twin := w.Twin(kubetest.Second(w.T))
	twin.Put(providertest.Documents(objects...))
	return twin
}

// eachOnTwoClusters applies a resource to one cluster. The second has another ConfigMap x.
func eachOnTwoClusters(t *testing.T, test func(w *workspace, h claimant, production *kubetest.Scope)) {
	eachClaimant(t, slices.Concat(allClaimants, patchers), func(w *workspace, h claimant) {
		if h.patches() {
			w.Put(plainMap("x"))
		}
		w.Config(h.block("x")).Apply()
		production := secondCluster(w, configMap("x", "{key: production, patched: production}"))
		test(w, h, production)
		production.WroteNothing()
	})
}

func edited(h claimant) string { return strings.Replace(h.block("x"), "one", "two", 1) }

func TestAStateDoesNotTouchAnotherClustersObjects(t *testing.T) {
	eachOnTwoClusters(t, func(w *workspace, h claimant, production *kubetest.Scope) {
		staging := w.Scope
		w.Connect(production)
		for _, w.NoRefresh = range []bool{false, true} {
			named := []string{otherCluster, "ConfigMap @ns/x", identityOf(staging), "KUBEMUX_ACCEPT_CLUSTER=" + identityOf(production)}
			w.Config(h.block("x")).TryPlan().Failed().Has(named...)
			w.Config(edited(h)).Fails().Has(named...)
			w.TryDestroy().Failed().Has(named...)
		}
		w.Connect(staging)
		w.NoRefresh = false
		w.Config(h.block("x")).Settles()
	})
}

func TestASavedPlanDoesNotTouchAnotherClustersObjects(t *testing.T) {
	eachOnTwoClusters(t, func(w *workspace, h claimant, production *kubetest.Scope) {
		staging := w.Scope
		swap := func() { w.Connect(production) }
		for _, config := range []string{edited(h), ""} {
			w.Connect(staging)
			w.Config(config).RunSaved(swap).Failed().Has(otherCluster)
		}
		w.Connect(staging)
		w.Taint(h.address("x"))
		w.Config(h.block("x")).RunSaved(swap).Failed().Has(otherCluster)
	})
}

func TestAStateThatWasOnlyRefreshedKnowsItsCluster(t *testing.T) {
	eachOnTwoClusters(t, func(w *workspace, h claimant, production *kubetest.Scope) {
		// Another provider, or a kill, leaves no record.
		w.SetPrivate(h.address("x"), nil)
		w.Refresh()
		w.Connect(production)
		w.TryDestroy().Failed().Has(otherCluster)
	})
}

func TestTheSameClusterUnderAnotherAddressCostsNoRequest(t *testing.T) {
	eachOnTwoClusters(t, func(w *workspace, h claimant, _ *kubetest.Scope) {
		w.Proxy()
		w.Settles()
		same(w, "the number of requests", len(w.Last), 1)

		// A restore from a backup.
		saved := w.Require(theConfigMap)
		w.Delete(theConfigMap)
		saved.Remove("metadata", "resourceVersion")
		w.Create("velero", saved)
		w.Config(edited(h)).Run().Lacks(otherCluster, changedCluster)
	})
}

func TestARebuiltClusterIsFilled(t *testing.T) {
	eachClaimant(t, allClaimants, func(w *workspace, h claimant) {
		for _, noRefresh := range []bool{false, true} {
			stack := providertest.In(kubetest.On(w.T, w.Cluster))
			stack.Config(h.block("x"), bundleOf("more", plainMap("v"))).Apply()
			old := stack.Scope
			stack.Connect(secondCluster(stack))
			stack.NoRefresh = noRefresh
			result := stack.Apply().Has(identityOf(old), identityOf(stack.Scope))
			if !noRefresh {
				same(w, "the number of warnings", strings.Count(result.Warnings, changedCluster), 1)
			}
			stack.NoRefresh = false
			stack.Settles().Lacks(changedCluster)
			stays(stack, theConfigMap, "v1 ConfigMap v")

			// The state now belongs to the new cluster.
			stack.Connect(old)
			stack.TryPlan().Failed().Has(otherCluster)
		}
	})
}

func TestASavedPlanIsAppliedToARebuiltCluster(t *testing.T) {
	eachClaimant(t, allClaimants, func(w *workspace, h claimant) {
		w.Config(h.block("x")).Apply()
		w.Config(edited(h)).RunSaved(func() { w.Connect(secondCluster(w)) }).Succeeded().Has(changedCluster)
		w.Holds(theConfigMap, "data.key", "two")
		w.Settles()
	})
}

func TestADestroyOnARebuiltClusterRunsNoHook(t *testing.T) {
	w := providertest.New(t)
	const hook = `{apiVersion: v1, kind: Secret, metadata: {name: hook, namespace: "@ns", annotations: {helm.sh/hook: pre-delete}}}`
	w.Config(providertest.Bundle.Resource("chart", providertest.Documents(plainMap("x"), hook), `honor_annotations = ["helm"]`)).Apply()
	rebuilt := secondCluster(w)
	for _, noRefresh := range []bool{false, true} {
		fork := w.Fork()
		fork.Connect(rebuilt)
		fork.NoRefresh = noRefresh
		fork.Destroy()
		rebuilt.WroteNothing()
	}
}

func TestAUserWhoMayNotReadKubeSystemKnowsTheClusterByItsAddress(t *testing.T) {
	w := providertest.New(t)
	const verbs = "get, list, create, patch, delete"
	grant(w, verbs)
	w.Config(typedClaimant.block("x")).Converges()
	staging := w.Scope
	w.Connect(secondCluster(w, plainMap("x")))
	grant(w, verbs)
	w.TryDestroy().Failed().Has(otherCluster, "KUBEMUX_ACCEPT_CLUSTER=address-")
	w.Connect(staging)
	w.Destroy()
	w.Gone(theConfigMap)
}

func TestClusterIDStopsTheFirstRequest(t *testing.T) {
	eachClaimant(t, slices.Concat(allClaimants, patchers), func(w *workspace, h claimant) {
		pinned := func(id string) string { return fmt.Sprintf(`provider "kubernetes" { cluster_id = %q }`, id) }
		w.Config(pinned("another"), h.block("x")).Fails().Has("The cluster is not the configured one", "another", identityOf(w.Scope))
		for _, request := range w.Requests() {
			same(w, "a request", request.URI, "/api/v1/namespaces/kube-system")
		}
		if h.patches() {
			w.Put(plainMap("x"))
		}
		w.Config(pinned(identityOf(w.Scope)), h.block("x")).Converges()
		w.Config(pinned("another"), h.block("x")).TryPlan().Failed().Has("The cluster is not the configured one")
	})
}

func TestAcceptClusterTakesAnotherClusterOver(t *testing.T) {
	for _, h := range allClaimants {
		t.Run(h.name, func(t *testing.T) {
			w := alone(t)
			w.Config(h.block("x")).Apply()
			staging := w.Scope
			w.Connect(secondCluster(w, plainMap("x")))
			kept := keeps(w, theConfigMap)
			t.Setenv("KUBEMUX_ACCEPT_CLUSTER", identityOf(staging))
			w.Fails().Has(otherCluster)
			t.Setenv("KUBEMUX_ACCEPT_CLUSTER", identityOf(w.Scope))
			w.Apply()
			t.Setenv("KUBEMUX_ACCEPT_CLUSTER", "")
			w.Settles()
			kept()
			w.Destroy()
			w.Gone(theConfigMap)
			staging.Require(theConfigMap)
		})
	}
}

func TestAClusterThatIsGoneIsForgottenOnlyOnRequest(t *testing.T) {
	t.Setenv("KUBEMUX_RETRY_TIMEOUT", "1s")
	w := alone(t)
	proxy := w.Proxy()
	w.Put(plainMap("x"))
	blocks := []string{patchers[0].block("x"), typedHolder("t", "t")}
	for i, f := range families {
		blocks = append(blocks, f.Resource(fmt.Sprint("r", i), plainMap(fmt.Sprint("c", i))))
	}
	w.Config(blocks...).Apply()

	const way = "KUBEMUX_FORGET_UNREACHABLE=true"
	proxy.Close()
	result := w.TryDestroy().Failed()
	same(w, "the number of errors that name the way", strings.Count(result.Errors, way), len(blocks))

	t.Setenv("KUBEMUX_FORGET_UNREACHABLE", "true")
	for _, noRefresh := range []bool{false, true} {
		fork := w.Fork()
		fork.NoRefresh = noRefresh
		fork.Destroy().Has("is dropped from state")
		same(w, "the number of resources in state", len(fork.Addresses()), 0)
	}

	// A cluster that answers is not forgotten, even if it refuses.
	w.Check(proxy.Open())
	w.Settles()
	onEveryRequest(proxy, testcluster.Refuse(http.StatusUnauthorized, ""))
	w.TryDestroy().Failed().Lacks("dropped from state")
	same(w, "the number of resources in state", len(w.Addresses()), len(blocks))
}

func TestABundleAdoptsNothingOnItsWayToAnotherCluster(t *testing.T) {
	w := providertest.New(t)
	w.Config(bundleOf("b", plainMap("v"))).Apply()
	production := secondCluster(w, configMap("x", "{key: production}"))
	w.Connect(production)
	for _, w.NoRefresh = range []bool{false, true} {
		w.Config(bundleOf("b", plainMap("v"), plainMap("x"))).Fails().Has(otherCluster, "ConfigMap @ns/x")
	}
	production.WroteNothing()
}
