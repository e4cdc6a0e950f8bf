package engine_test

import (
	"net/http"
	"testing"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/kubetest"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/cluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

func appendToKey(live object.Object) (object.Object, error) {
	live.Set(live.String("data", "k")+"+ours", "data", "k")
	return live, nil
}

func TestModifyStartsOverIfSomeoneElseWroteFirst(t *testing.T) {
	f := setUp(t)
	f.Create("someone", f.configMap("k: first"))
	f.onNth(1, http.MethodPatch, f.patchFirst(`{"data":{"k":"second"}}`))
	kubetest.Must(f.engine.Modify(t.Context(), f.Ref(subject), appendToKey))(t)
	f.Holds(subject, "data.k", "second+ours")
	f.wantVerbs("get", "patch", "get", "patch")
}

func TestModifyWritesNothingForAMissingOrUnchangedObject(t *testing.T) {
	f := setUp(t)
	_, err := f.engine.Modify(t.Context(), f.Ref(subject), appendToKey)
	wantError(t, err, cluster.ErrMissing)
	f.Create("someone", f.configMap("k: v"))
	kubetest.Must(f.engine.Modify(t.Context(), f.Ref(subject), func(live object.Object) (object.Object, error) { return live, nil }))(t)
	f.WroteNothing()
}

func TestPreviewModifyGivesTheVerdictAndChangesNothing(t *testing.T) {
	f := setUp(t)
	live := f.Create("someone", f.configMap("k: v"))
	f.Check(f.engine.PreviewModify(t.Context(), live, appendToKey))
	f.Holds(subject, "data.k", "v")
	f.Edit(subject, `{"immutable":true}`)
	wantMessage(t, f.engine.PreviewModify(t.Context(), live, appendToKey), "immutable")
}
