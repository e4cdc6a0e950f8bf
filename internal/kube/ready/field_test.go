package ready

import (
	"testing"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

func TestAnEmptyMappingIsNotAnyValue(t *testing.T) {
	anything := Field(object.Keys("status", "loadBalancer"), func(string) bool { return true })
	for want, balancer := range map[bool]map[string]any{false: {}, true: {"ingress": []any{"a"}}} {
		if got := anything(object.Object{"status": map[string]any{"loadBalancer": balancer}}).Done; got != want {
			t.Errorf("with %v, the wait is done: %v", balancer, got)
		}
	}
}
