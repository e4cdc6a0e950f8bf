package acceptance

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/acctest"
	"github.com/kubemux/terraform-provider-kubemux/internal/dev/testcluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// on faults the next requests of a method, or of any if it is "". A negative count faults them all.
func on(method string, count int64, fault testcluster.Fault) func(*http.Request) testcluster.Fault {
	var seen atomic.Int64
	return func(r *http.Request) testcluster.Fault {
		if (method == "" || r.Method == method) && (count < 0 || seen.Add(1) <= count) {
			return fault
		}
		return nil
	}
}

func jsonOf(value any) string { return string(object.JSON(value)) }

// privateState returns the private state of every resource, decoded.
func privateState(w *acctest.Test) string {
	var all []byte
	for _, resource := range acctest.Must(object.FromJSON([]byte(w.Read("terraform.tfstate"))))(w.T).Maps("resources") {
		for _, instance := range resource.Maps("instances") {
			all = append(all, acctest.Must(base64.StdEncoding.DecodeString(instance.String("private")))(w.T)...)
		}
	}
	return string(all)
}

// fill puts foreign ConfigMaps, labelled filler, into the test's namespace.
func fill(w *acctest.Test, prefix string, count int) {
	configMaps := acctest.Must(w.Cluster.Client.Resource(w.Ref(theConfigMap)))(w.T)
	var group errgroup.Group
	group.SetLimit(16)
	for i := range count {
		group.Go(func() error {
			filler := object.Object{"apiVersion": "v1", "kind": "ConfigMap", "metadata": map[string]any{
				"name": fmt.Sprintf("%s-%05d", prefix, i), "labels": map[string]any{"filler": "yes"},
			}}
			_, err := configMaps.Create(w.T.Context(), &unstructured.Unstructured{Object: filler}, metav1.CreateOptions{FieldManager: "someone"})
			return err
		})
	}
	w.Check(group.Wait())
}

// idlePolicy returns an admission policy that matches nothing.
func idlePolicy(name string, arguments ...string) string {
	return fmt.Sprintf(`resource "kubernetes_validating_admission_policy_v1" %q {
  %s
  metadata = { name = "@ns" }
  spec = {
    audit_annotations = []
    failure_policy    = "Ignore"
    match_constraints = { resource_rules = [{ api_groups = ["none.test"], api_versions = ["v1"], operations = ["CREATE"], resources = ["things"] }] }
    validations       = [{ expression = "true", message = "never" }]
  }
}`, name, strings.Join(arguments, "\n"))
}
