package engine_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/kubetest"
	"github.com/kubemux/terraform-provider-kubemux/internal/dev/testcluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/cluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/notice"
)

func TestGetReturnsNilForAMissingObjectOrKind(t *testing.T) {
	f := setUp(t)
	for _, name := range []string{subject, "absent.example.com/v1 Widget a"} {
		if live, err := f.engine.Get(t.Context(), f.Ref(name)); live != nil || err != nil {
			t.Errorf("%s: got %v, %v", name, live, err)
		}
	}
}

func TestGetDoesNotTakeAProxysRefusalForAMissingObject(t *testing.T) {
	f := setUp(t)
	for _, code := range []int{http.StatusNotFound, http.StatusForbidden} {
		f.proxy.Inject(func(*http.Request) testcluster.Fault { return testcluster.Refuse(code, "") })
		if _, err := f.engine.Get(t.Context(), f.Ref(subject)); err == nil {
			t.Errorf("a %d counts as gone", code)
		}
	}
}

func TestGetReachesAnObjectWhoseVersionIsNoLongerServed(t *testing.T) {
	f := setUp(t)
	created := f.Create("someone", f.deployment("{name: web, image: web}"))
	ctx, board := notice.Open(t.Context())
	live := kubetest.Must(f.engine.Get(ctx, f.Ref("apps/v1beta2 Deployment a")))(t)
	if live.UID() != created.UID() {
		t.Fatalf("got %v", live)
	}
	wantWarning(t, board, "reached through apps/v1.")
}

func TestRequireSaysWhatIsMissing(t *testing.T) {
	f := setUp(t)
	_, err := f.engine.Require(t.Context(), f.Ref(subject))
	wantError(t, err, cluster.ErrMissing)
	_, err = f.engine.Require(t.Context(), f.Ref("v1 ConfigMop a"))
	wantMessage(t, err, "nearest served: ConfigMap in v1")
	created := f.Create("someone", f.configMap("k: v"))
	if live := kubetest.Must(f.engine.Require(t.Context(), f.Ref(subject)))(t); live.UID() != created.UID() {
		t.Fatalf("got %v", live)
	}
}

func TestMetadataLeavesTheContentOnTheServer(t *testing.T) {
	f := setUp(t)
	created := f.Create("someone", f.configMap("k: v"))
	head := kubetest.Must(f.engine.Metadata(t.Context(), f.Ref(subject)))(t)
	if head.ResourceVersion() != created.ResourceVersion() || head["data"] != nil {
		t.Fatalf("got %v", head)
	}
}

func TestRefreshSharesAListAndGetNeverUsesIt(t *testing.T) {
	f := setUp(t)
	for i := range 8 {
		f.Put(fmt.Sprintf(`{apiVersion: v1, kind: ConfigMap, metadata: {name: c%d, namespace: "@ns"}}`, i))
	}
	for i := range 8 {
		ref := f.Ref(fmt.Sprintf("v1 ConfigMap c%d", i))
		if live := kubetest.Must(f.engine.Refresh(t.Context(), ref))(t); live.Ref() != ref {
			t.Fatalf("got %v for %v", live, ref)
		}
	}
	f.wantVerbs("get", "get", "get", "list")
	kubetest.Must(f.engine.Get(t.Context(), f.Ref("v1 ConfigMap c7")))(t)
	f.wantVerbs("get")
}
