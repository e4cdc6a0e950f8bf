package lifecycle_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"k8s.io/apimachinery/pkg/types"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/kubetest"
	"github.com/kubemux/terraform-provider-kubemux/internal/dev/providertest"
	"github.com/kubemux/terraform-provider-kubemux/internal/dev/testcluster"
)

// keepBusy has a controller write to the ConfigMap x just before each of the provider's writes.
func keepBusy(w *workspace) {
	var beats atomic.Int64
	w.Proxy().Inject(func(r *http.Request) testcluster.Fault {
		if writesTo(r, "x") {
			beat := fmt.Sprintf(`{"metadata": {"annotations": {"control-plane.kubernetes.io/beat": "%d"}}}`, beats.Add(1))
			// It fails only once the object is gone.
			_, _ = w.Cluster.Client.Patch(r.Context(), "busy-controller", w.Ref(theConfigMap), types.MergePatchType, []byte(beat))
		}
		return nil
	})
}

func TestAnUpdateAndADestroyGetPastABusyController(t *testing.T) {
	eachClaimant(t, allClaimants, func(w *workspace, h claimant) {
		w.Config(h.block("x")).Apply()
		keepBusy(w)
		w.Config(strings.Replace(h.block("x"), "one", "two", 1)).Apply()
		w.Holds(theConfigMap, "data.key", "two")
		w.Destroy()
		w.Gone(theConfigMap)
	})
}

func TestAPatchGetsPastABusyController(t *testing.T) {
	eachClaimant(t, patchers, func(w *workspace, h claimant) {
		w.Put(plainMap("x"))
		keepBusy(w)
		w.Config(h.block("x")).Apply()
		w.Holds(theConfigMap, "data.patched", "one")
		w.Destroy()
		w.Holds(theConfigMap, "data.patched", "null")
	})
}

func TestAnIngressChangesItsGroupInPlace(t *testing.T) {
	t.Parallel()
	cluster := kubetest.Must(testcluster.Start(t.Context(), testcluster.Options{Old: true}))(t)
	t.Cleanup(cluster.Stop)
	ingress := func(apiVersion, host string) string {
		return `{apiVersion: ` + apiVersion + `, kind: Ingress, metadata: {name: x, namespace: "@ns"}, spec: {rules: [{host: ` + host + `}]}}`
	}
	for _, f := range families {
		t.Run(f.Name, func(t *testing.T) {
			w := providertest.In(kubetest.On(t, cluster))
			const name = "networking.k8s.io/v1 Ingress x"
			w.Config(f.Resource("x", ingress("extensions/v1beta1", "a.test"))).Apply()
			kept := keeps(w, name)
			w.Config(f.Resource("x", ingress("networking.k8s.io/v1", "b.test"))).Converges().Does(updates(f))
			kept()
			w.Holds(name, "spec.rules[0].host", "b.test")
			w.Destroy()
			w.Gone(name)
		})
	}
}
