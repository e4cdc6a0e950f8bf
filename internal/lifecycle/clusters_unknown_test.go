package lifecycle_test

import (
	"strings"
	"testing"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/kubetest"
	"github.com/kubemux/terraform-provider-kubemux/internal/dev/providertest"
)

// unknownProvider depends on something that the apply makes.
const unknownProvider = `provider "kubernetes" { dry_run = unknown(false) }`

func TestAnUnknownClusterThatStaysTheSameIsNotWritten(t *testing.T) {
	eachOnTwoClusters(t, func(w *workspace, h claimant, _ *kubetest.Scope) {
		w.Requests()
		w.Config(unknownProvider, h.block("x")).Apply().Does(actions{h.address("x"): providertest.Update})
		w.WroteNothing()
		w.Settles()
		w.Config(unknownProvider, edited(h)).Converges()
	})
}

func TestAnUnknownClusterThatIsAnothersIsNotWritten(t *testing.T) {
	eachOnTwoClusters(t, func(w *workspace, h claimant, production *kubetest.Scope) {
		w.Config(unknownProvider, h.block("x")).RunSaved(func() { w.Connect(production) }).Failed().Has(otherCluster)
	})
}

func TestAClusterThatIsReplacedInTheSameApplyIsFilled(t *testing.T) {
	const typedService = `resource "kubernetes_service_v1" "x" {
  metadata {
    generate_name = "x-"
    namespace     = "@ns"
  }
  spec {
    type = "NodePort"
    port { port = 80 }
  }
}`
	const hook = `{apiVersion: v1, kind: Secret, metadata: {name: hook, namespace: "@ns", annotations: {helm.sh/hook: pre-install}}}`
	chart := providertest.Bundle.Resource("chart", providertest.Documents(extraNamespace, hook), `honor_annotations = ["helm"]`)
	eachClaimant(t, allClaimants, func(w *workspace, h claimant) {
		for _, noRefresh := range []bool{false, true} {
			stack := providertest.In(kubetest.On(w.T, w.Cluster))
			patch := strings.Replace(patchers[0].block("x"), "{", "{\ndepends_on = ["+h.address("x")+"]", 1)
			blocks := []string{h.block("x"), patch, typedService, chart, bundleOf("sharing", extraNamespace)}
			stack.Config(blocks...).Apply()
			stack.Converges()
			name := stack.Attribute("kubernetes_service_v1.x", "metadata.0.name")

			stack.NoRefresh = noRefresh
			stack.Config(append(blocks, unknownProvider)...).RunSaved(func() { stack.Connect(secondCluster(stack)) }).Succeeded()
			stack.Holds(theConfigMap, "data.key", "one", "data.patched", "one")
			stack.Holds("v1 Service "+name, "spec.clusterIP", stack.Attribute("kubernetes_service_v1.x", "spec.0.cluster_ip"))
			stays(stack, theExtraNamespace, "v1 Secret hook")
			stack.NoRefresh = false
			stack.Settles().Lacks(changedCluster)
		}
	})
}

// withStorageClass returns claims whose class is an expression, and which a new class replaces.
func withStorageClass(class string) []string {
	return []string{
		`resource "kubernetes_persistent_volume_claim_v1" "x" {
  metadata {
    name      = "typed"
    namespace = "@ns"
  }
  wait_until_bound = false
  spec {
    access_modes       = ["ReadWriteOnce"]
    storage_class_name = ` + class + `
    resources { requests = { storage = "1Gi" } }
  }
}`,
		providertest.ClientSide.Resource("x", strings.Replace(claimIn("@ns", ""), "spec: {", "spec: {storageClassName: ${"+class+"}, ", 1), "force_new = true"),
	}
}

func TestAnUnknownClusterReplacesNothingOnAGuess(t *testing.T) {
	w := providertest.New(t)
	const theTypedClaim = "v1 PersistentVolumeClaim typed"
	unknownClass := func(class string) *workspace {
		return w.Config(append(withStorageClass(`unknown("`+class+`")`), unknownProvider)...)
	}
	w.Config(withStorageClass(`"slow"`)...).Apply()
	kept := keeps(w, theClaim, theTypedClaim)
	w.Requests()
	unknownClass("slow").Apply()
	w.WroteNothing()

	result := unknownClass("fast").Fails()
	same(w, "the number of refusals", strings.Count(result.Errors, "The object must be replaced after all"), 2)
	// So replace_triggered_by looks to a provider.
	for _, address := range w.Addresses() {
		w.Config(append(withStorageClass(`"slow"`), unknownProvider)...).RunReplacing(address).Failed().Has(dataRefusal, "replace_triggered_by")
	}
	kept()

	unknownClass("fast").RunSaved(func() { w.Connect(secondCluster(w)) }).Succeeded()
	w.Holds(theClaim, "spec.storageClassName", "fast")
	w.Holds(theTypedClaim, "spec.storageClassName", "fast")
	w.Settles()
}
