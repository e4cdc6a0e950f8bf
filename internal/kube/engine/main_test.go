package engine_test

import (
	"errors"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"k8s.io/apimachinery/pkg/types"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/kubetest"
	"github.com/kubemux/terraform-provider-kubemux/internal/dev/testcluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/cluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/engine"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/fields"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/notice"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

func TestMain(m *testing.M) { os.Exit(kubetest.Main(m)) }

// subject names the ConfigMap that most tests work on.
const subject = "v1 ConfigMap a"

var (
	clientSide = engine.Method{}
	serverSide = engine.Method{ServerSide: true, Manager: "ours"}
)

// fixture is an engine that reaches the API server through a proxy. Its scope goes there directly.
type fixture struct {
	*kubetest.Scope
	proxy  *testcluster.Proxy
	engine *engine.Engine
}

func setUp(t *testing.T) *fixture {
	t.Helper()
	f := &fixture{Scope: kubetest.New(t)}
	f.proxy = f.NewProxy()
	client := kubetest.Must(cluster.New(f.RESTConfig(f.proxy.Address), cluster.DefaultRetryTimeout))(t)
	f.engine = engine.New(client, &engine.Ledger{}, nil)
	return f
}

func eachMethod(t *testing.T, run func(*testing.T, *fixture, engine.Method)) {
	t.Helper()
	t.Parallel()
	for name, method := range map[string]engine.Method{"client-side": clientSide, "server-side": serverSide} {
		t.Run(name, func(t *testing.T) { run(t, setUp(t), method) })
	}
}

// body returns an object named a in the test's namespace, given "apiVersion Kind" and its other fields.
func (f *fixture) body(kind, fields string) object.Object {
	f.T.Helper()
	ref := f.Ref(kind + " a")
	body := f.Object("{" + fields + "}")
	body["apiVersion"] = ref.APIVersion
	body["kind"] = ref.Kind
	body.Set(ref.Name, "metadata", "name")
	body.Set(ref.Namespace, "metadata", "namespace")
	return body
}

// configMap returns the subject with the given data.
func (f *fixture) configMap(data string) object.Object {
	f.T.Helper()
	return f.body("v1 ConfigMap", "data: {"+data+"}")
}

// apply applies a body, and returns what the next apply would know of this one.
func (f *fixture) apply(body object.Object, options engine.ApplyOptions) engine.Past {
	f.T.Helper()
	applied := kubetest.Must(f.engine.Apply(f.T.Context(), body, options))(f.T)
	held := fields.Pair(body, body, applied.Live, fields.Rules{Ignore: options.Ignore}).Held(applied.Live.UID())
	return engine.Past{UID: applied.Live.UID(), Method: options.Method, Body: body, Held: held}
}

// onNth gives a fault to the nth request of a method from now on. The test fails if there is none.
func (f *fixture) onNth(n int32, method string, fault testcluster.Fault) {
	var seen atomic.Int32
	f.proxy.Inject(func(r *http.Request) testcluster.Fault {
		if r.Method == method && seen.Add(1) == n {
			return fault
		}
		return nil
	})
	f.T.Cleanup(func() {
		if seen.Load() < n {
			f.T.Errorf("there were %d %s requests, not %d or more", seen.Load(), method, n)
		}
	})
}

// patchFirst lets someone else patch the subject just before a request goes through.
func (f *fixture) patchFirst(patch string) testcluster.Fault {
	return func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		_, err := f.Cluster.Client.Patch(r.Context(), "someone", f.Ref(subject), types.MergePatchType, []byte(patch))
		if err != nil {
			f.T.Error(err)
		}
		next.ServeHTTP(w, r)
	}
}

// createFirst lets someone else create an object just before a request meets a fault, or goes through if that is nil.
func (f *fixture) createFirst(body object.Object, fault testcluster.Fault) testcluster.Fault {
	return func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if _, err := f.Cluster.Client.Create(r.Context(), "someone", body); err != nil {
			f.T.Error(err)
		}
		if fault != nil {
			fault(w, r, next)
			return
		}
		next.ServeHTTP(w, r)
	}
}

// wantVerbs checks the requests that reached the server since the last look.
func (f *fixture) wantVerbs(want ...string) {
	f.T.Helper()
	var got []string
	for _, request := range f.Requests() {
		got = append(got, request.Verb)
	}
	if !slices.Equal(got, want) {
		f.T.Fatalf("the requests were %v, not %v", f.Last, want)
	}
}

func wantError(t *testing.T, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("got %v, not %q", err, want)
	}
}

func wantMessage(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Fatalf("got %v, which does not say %q", err, want)
	}
}

func wantWarning(t *testing.T, board *notice.Board, want string) {
	t.Helper()
	warnings := board.Warnings()
	if len(warnings) != 1 || !strings.Contains(warnings[0].Detail, want) {
		t.Fatalf("the warnings are %v, not one that says %q", warnings, want)
	}
}
