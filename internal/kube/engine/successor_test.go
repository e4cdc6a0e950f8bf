package engine

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/cluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

func TestOnlyAQuotaThatThePredecessorMayFreeIsExcused(t *testing.T) {
	for message, want := range map[string]bool{
		"exceeded quota: q, requested: configmaps=1, used: configmaps=2, limited: configmaps=2":                     true,
		"exceeded quota: q, requested: cpu=500m,pods=1, used: cpu=1,pods=3, limited: cpu=1,pods=3":                  true,
		"exceeded quota: q, requested: configmaps=1, used: configmaps=3, limited: configmaps=2":                     false,
		"exceeded quota: q, requested: memory=2Gi,pods=1, used: memory=512Mi,pods=1, limited: memory=1024Mi,pods=1": false,
		"failed quota: q: must specify limits.cpu":                                                                  false,
	} {
		refusal := &cluster.StatusError{Status: metav1.Status{Message: `pods "x" is forbidden: ` + message}}
		if got := mayFitQuotaLater(refusal); got != want {
			t.Errorf("%s: excused is %t", message, got)
		}
	}
}

func TestTheAPIServersOwnKindsAreNoCustomResources(t *testing.T) {
	for apiVersion, want := range map[string]bool{
		"v1": false, "apps/v1": false, "flowcontrol.apiserver.k8s.io/v1": false, "storage.k8s.io/v1": false,
		"snapshot.storage.k8s.io/v1": true, "gateway.networking.k8s.io/v1": true, "example.com/v1": true, "rbac.authorization/v1": true,
	} {
		if got := HoldsData(object.Object{"apiVersion": apiVersion, "kind": "Thing"}); got != want {
			t.Errorf("%s: holds data is %t", apiVersion, got)
		}
	}
}
