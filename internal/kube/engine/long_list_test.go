package engine_test

import (
	"fmt"
	"net/http"
	"testing"

	"k8s.io/apimachinery/pkg/types"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/testcluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/engine"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

func longList(key string, length int, value string) []any {
	items := make([]any, length)
	for i := range items {
		items[i] = map[string]any{key: fmt.Sprint("n", i), "value": value}
	}
	return items
}

func TestALongListIsNotPatchedStrategically(t *testing.T) {
	f := setUp(t)
	withEnv := func(env []any) object.Object {
		body := f.body("v1 PodTemplate", "")
		body.Set([]any{map[string]any{"name": "a", "image": "a", "env": env}}, "template", "spec", "containers")
		return body
	}
	env := longList("name", 600, "old")
	past := f.apply(withEnv(env), engine.ApplyOptions{})
	f.proxy.Inject(func(r *http.Request) testcluster.Fault {
		if r.Header.Get("Content-Type") == string(types.StrategicMergePatchType) {
			t.Error("the patch is a strategic one")
		}
		return nil
	})
	f.apply(withEnv(env[1:]), engine.ApplyOptions{Past: past})
	f.Holds("v1 PodTemplate a", "template.spec.containers[0].env[0].name", "n1", "template.spec.containers[0].env[599]", "null")
}
