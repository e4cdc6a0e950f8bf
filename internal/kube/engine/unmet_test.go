package engine_test

import (
	"testing"
	"time"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/kubetest"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/cluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/engine"
)

func TestAMissingNamespaceIsWaitedForOnce(t *testing.T) {
	f := setUp(t)
	eng := engine.New(kubetest.Must(cluster.New(f.RESTConfig(f.Cluster.Address), 2*time.Second))(t), &engine.Ledger{}, nil)
	requests := func(namespace string) int {
		body := f.configMap("")
		body.Set(f.Expand(namespace), "metadata", "namespace")
		_, err := eng.Create(t.Context(), body)
		wantMessage(t, err, "not found, after waiting")
		return len(f.Requests())
	}
	first := requests("@ns-absent")
	again := requests("@ns-absent")
	other := requests("@ns-other")
	if first <= 2 || again != 2 || other <= 2 {
		t.Fatalf("%d, %d and %d requests, not many, 2 and many", first, again, other)
	}
}
