package manifest_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/kubetest"
	"github.com/kubemux/terraform-provider-kubemux/internal/dev/providertest"
	"github.com/kubemux/terraform-provider-kubemux/internal/dev/testcluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/legacy"
)

const (
	policyType = "kubernetes_validating_admission_policy_v1"
	policy     = `{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicy, metadata: {name: order-size}, spec: {
  matchConstraints: {resourceRules: [{apiGroups: [example.com], apiVersions: [v1], operations: [CREATE], resources: [orders]}]},
  validations: [{expression: "true"}]}}`
)

// betaVersions holds the types that need an old cluster, each with the version that its user would write.
var betaVersions = map[string]string{
	"kubernetes_ingress":                           "extensions/v1beta1",
	"kubernetes_cron_job":                          "batch/v1beta1",
	"kubernetes_pod_disruption_budget":             "policy/v1beta1",
	"kubernetes_csi_driver":                        "storage.k8s.io/v1beta1",
	"kubernetes_horizontal_pod_autoscaler_v2beta2": "autoscaling/v2beta2",
}

// wholeTypes returns the typed resources that hold a whole object, and are beta or are not.
func wholeTypes(t *testing.T, beta bool) []string {
	served := kubetest.Must(legacy.Server(nil)().GetMetadata(t.Context(), &tfprotov5.GetMetadataRequest{}))(t)
	var names []string
	for _, each := range append(served.Resources, tfprotov5.ResourceMetadata{TypeName: policyType}) {
		_, _, whole := legacy.KindOf(each.TypeName)
		_, isBeta := betaVersions[each.TypeName]
		if whole && isBeta == beta {
			names = append(names, each.TypeName)
		}
	}
	return names
}

func exampleFile(resourceType string) string {
	return filepath.Join("..", "examples", "resources", resourceType, "resource.tf")
}

// exampleType returns the type itself, or for an older name, which has no example, its twin.
func exampleType(resourceType string) string {
	_, err := os.Stat(exampleFile(resourceType))
	if err == nil {
		return resourceType
	}
	return strings.Replace(resourceType, "daemonset", "daemon_set", 1) + "_v1"
}

func exampleBlocks(t *testing.T, types []string) []string {
	var blocks []string
	for _, name := range types {
		if exampleType(name) == name && name != policyType {
			text := string(kubetest.Must(os.ReadFile(exampleFile(name)))(t))
			blocks = append(blocks, strings.ReplaceAll(text[strings.Index(text, `resource "`):], "var.password", `"dummy"`))
		}
	}
	return blocks
}

// createExamples applies the example of each type. Some would disturb other tests, so the cluster is its own.
func createExamples(t *testing.T, types []string, old bool) *workspace {
	cluster := kubetest.Must(testcluster.Start(t.Context(), testcluster.Options{Old: old}))(t)
	t.Cleanup(cluster.Stop)
	w := providertest.In(kubetest.On(t, cluster))
	w.Put(`{apiVersion: v1, kind: Namespace, metadata: {name: shop}}`)

	w.Config(exampleBlocks(t, types)...).Apply()
	if slices.Contains(types, policyType) {
		// providertest cannot read the nested attributes of this type's example.
		w.Put(policy)
		w.Import(policyType+".example", "order-size")
	}
	return w
}

// moveToManifests moves the example of each type, and checks that every object is kept.
func moveToManifests(w *workspace, types []string) {
	var blocks []string
	uids := map[string]string{}
	for _, name := range types {
		from := name + ".example"
		apiVersion, kind, _ := legacy.KindOf(name)
		if beta, isBeta := betaVersions[name]; isBeta {
			apiVersion = beta
		}
		id := w.Attribute(from, "id")
		if name == policyType {
			id = w.Attribute(from, "metadata.name")
		}
		objectName := apiVersion + " " + kind + " " + id
		live := w.Require(objectName)
		uids[objectName] = live.UID()
		blocks = append(blocks, providertest.Manifest.Resource(name, string(object.JSON(live.Content()))))
		w.Move(from, providertest.Manifest.Address(name))
	}
	for _, address := range w.Addresses() {
		if !strings.HasPrefix(address, "kubernetes_manifest.") {
			w.Forget(address)
		}
	}
	for address, action := range w.Config(blocks...).Converges().Actions() {
		same(w, "the action for "+address, action, providertest.Update)
	}
	for name, uid := range uids {
		same(w, "the UID of "+name, w.UID(name), uid)
	}
}

func TestEveryTypedResourceMovesToAManifest(t *testing.T) {
	t.Parallel()
	for _, beta := range []bool{false, true} {
		t.Run(fmt.Sprint("beta=", beta), func(t *testing.T) {
			types := wholeTypes(t, beta)
			w := createExamples(t, types, beta)
			importAsDocumented(w.Fork(), types)
			underOlderNames := w.Fork()
			var olderNames []string
			for _, name := range types {
				if twin := exampleType(name); twin != name {
					underOlderNames.Move(twin+".example", name+".example")
					olderNames = append(olderNames, name)
				}
			}
			moveToManifests(w, slices.DeleteFunc(types, func(name string) bool { return slices.Contains(olderNames, name) }))
			moveToManifests(underOlderNames, olderNames)
		})
	}
}
