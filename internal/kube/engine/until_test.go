package engine_test

import (
	"context"
	"net/http"
	"slices"

	"sync/atomic"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/kubetest"
	"github.com/kubemux/terraform-provider-kubemux/internal/dev/testcluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/cluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/engine"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/ready"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/wait"
)

var (
	isUp   = ready.Goal{MinCount: 1, Check: ready.Field(object.Keys("data", "state"), func(state string) bool { return state == "up" })}
	isGone = ready.Goal{Deleted: true}
)

const goUp = `{"data":{"state":"up"}}`

// reconnect gives the engine another retry timeout, which is also how long each watch lasts.
func (f *fixture) reconnect(retryTimeout time.Duration) {
	f.engine = engine.New(kubetest.Must(cluster.New(f.RESTConfig(f.proxy.Address), retryTimeout))(f.T), &engine.Ledger{}, nil)
}

func (f *fixture) until(limit time.Duration, selection wait.Selection, goal ready.Goal) ([]object.Object, error) {
	ctx, cancel := context.WithTimeout(f.T.Context(), limit)
	defer cancel()
	return wait.On(f.engine).Until(ctx, selection, goal)
}

// untilSubject waits for the subject, and must succeed. The limit only keeps a broken test from hanging.
func (f *fixture) untilSubject(goal ready.Goal) []object.Object {
	f.T.Helper()
	return kubetest.Must(f.until(time.Minute, wait.Selection{Ref: f.Ref(subject)}, goal))(f.T)
}

// restrictTo makes the engine a user who has only these verbs on the namespace's ConfigMaps.
func (f *fixture) restrictTo(verbs string) {
	user := f.Cluster.NewUser()
	f.Put(`{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: r, namespace: "@ns"},
		rules: [{apiGroups: [""], resources: [configmaps], verbs: [` + verbs + `]}]}`)
	f.Put(`{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: r, namespace: "@ns"},
		roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: r}, subjects: [{kind: User, name: "` + user.Name + `"}]}`)
	f.Become(user)
	f.reconnect(cluster.DefaultRetryTimeout)
	f.Check(testcluster.Eventually(f.T.Context(), func(ctx context.Context) (bool, error) {
		_, err := f.engine.Get(ctx, f.Ref(subject))
		return err == nil, nil
	}))
	f.Requests()
}

func TestUntilSurvivesAFaultOfTheWatch(t *testing.T) {
	t.Parallel()
	stream := func(text string) testcluster.Fault {
		return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) { _, _ = w.Write([]byte(text)) }
	}
	for name, fault := range map[string]testcluster.Fault{
		"closed":      stream(""),
		"cut":         stream(`{"type":"MODIF`),
		"no event":    stream(`{"hello":1}`),
		"expired":     stream(`{"type":"ERROR","object":{"kind":"Status","code":410,"reason":"Expired"}}`),
		"410":         testcluster.Refuse(http.StatusGone, ""),
		"unavailable": testcluster.Refuse(http.StatusServiceUnavailable, ""),
		"reset":       testcluster.Reset,
		"silent":      testcluster.Stall,
	} {
		t.Run(name, func(t *testing.T) {
			f := setUp(t)
			f.reconnect(time.Second)
			f.Create("someone", f.configMap("state: down"))
			change := f.patchFirst(goUp)
			f.onNth(2, http.MethodGet, func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
				change(w, r, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fault(w, r, nil) }))
			})
			f.untilSubject(isUp)
			f.wantVerbs("list", "list")
		})
	}
}

func TestUntilSeesAnObjectComeByOneWatch(t *testing.T) {
	f := setUp(t)
	f.onNth(2, http.MethodGet, f.createFirst(f.configMap("state: up"), nil))
	if found := f.untilSubject(isUp); len(found) != 1 || found[0].Ref() != f.Ref(subject) {
		t.Fatalf("found %v", found)
	}
	f.wantVerbs("list", "watch")
}

func TestUntilRenewsAQuietWatchWithoutAList(t *testing.T) {
	f := setUp(t)
	f.reconnect(time.Second)
	f.Create("someone", f.configMap("state: down"))
	f.onNth(3, http.MethodGet, f.patchFirst(goUp))
	f.untilSubject(isUp)
	f.wantVerbs("list", "watch", "watch")
}

func TestUntilPollsWithFewerRights(t *testing.T) {
	t.Parallel()
	for rights, verbs := range map[string][]string{
		"get":       {"list", "get", "get", "get"},
		"get, list": {"list", "watch", "list", "list"},
	} {
		t.Run(rights, func(t *testing.T) {
			f := setUp(t)
			f.restrictTo(rights)
			f.onNth(4, http.MethodGet, f.createFirst(f.configMap("state: up"), nil))
			f.untilSubject(isUp)
			f.wantVerbs(verbs...)
		})
	}
}

func TestUntilDoesNotSpinOnAWatchThatAlwaysCloses(t *testing.T) {
	f := setUp(t)
	f.proxy.Inject(func(r *http.Request) testcluster.Fault {
		if r.URL.Query().Has("watch") {
			return func(http.ResponseWriter, *http.Request, http.Handler) {}
		}
		return nil
	})
	_, err := f.until(time.Second, wait.Selection{Ref: f.Ref(subject)}, isUp)
	wantMessage(t, err, "not ready after")
	if count := len(f.Requests()); count > 5 {
		t.Fatalf("made %d lists", count)
	}
}

func TestUntilTakesOnlyADefiniteAnswerForGone(t *testing.T) {
	t.Parallel()
	for _, code := range []int{http.StatusForbidden, http.StatusNotFound, http.StatusServiceUnavailable} {
		t.Run(http.StatusText(code), func(t *testing.T) {
			f := setUp(t)
			f.proxy.Inject(func(r *http.Request) testcluster.Fault {
				if len(r.URL.Path) > len("/api/v1/namespaces") {
					return testcluster.Refuse(code, "")
				}
				return nil
			})
			_, err := f.until(time.Second, wait.Selection{Ref: f.Ref(subject)}, isGone)
			wantMessage(t, err, "nothing could be read")
			wantMessage(t, err, http.StatusText(code))
		})
	}
}

func TestUntilOutlastsAnOutageButNotARefusal(t *testing.T) {
	f := setUp(t)
	f.reconnect(time.Second)
	var requests atomic.Int32
	f.proxy.Inject(func(*http.Request) testcluster.Fault {
		// Six attempts fit into one retry timeout at most.
		if requests.Add(1) <= 8 {
			return testcluster.Refuse(http.StatusServiceUnavailable, "")
		}
		return nil
	})
	f.untilSubject(isGone)

	f.Become(f.Cluster.NewUser())
	f.reconnect(time.Second)
	if _, err := f.until(time.Minute, wait.Selection{Ref: f.Ref(subject)}, isGone); !cluster.IsForbidden(err) {
		t.Fatalf("got %v, not the refusal", err)
	}
}

func TestUntilCountsATerminatingObjectOnlyForDeletion(t *testing.T) {
	f := setUp(t)
	body := f.configMap("state: up")
	body.Set([]any{"example.com/hold"}, "metadata", "finalizers")
	f.Create("someone", body)
	target := kubetest.Must(f.engine.Locate(t.Context(), f.Ref(subject)))(t)
	kubetest.Must(f.engine.Cluster().Delete(t.Context(), target, metav1.DeleteOptions{}))(t)
	_, err := f.until(time.Second, wait.Selection{Ref: f.Ref(subject)}, isUp)
	wantMessage(t, err, "not counting 1 being deleted")
	_, err = f.until(time.Second, wait.Selection{Ref: f.Ref(subject)}, isGone)
	wantMessage(t, err, "held by the finalizer example.com/hold")

	f.Requests()
	f.onNth(2, http.MethodGet, f.patchFirst(`{"metadata":{"finalizers":null}}`))
	f.untilSubject(isGone)
	f.wantVerbs("list", "watch")
}

func TestUntilWithoutANamespace(t *testing.T) {
	f := setUp(t)
	kind := object.Ref{APIVersion: "v1", Kind: "ConfigMap"}
	named := kind
	named.Name = "a,b=c&d?"
	for _, selection := range []wait.Selection{{Ref: named}, {Ref: kind, Labels: "nobody=has-this"}} {
		kubetest.Must(f.until(time.Minute, selection, isGone))(t)
	}
	var got []string
	for _, request := range f.Requests() {
		got = append(got, request.URI)
	}
	want := []string{
		"/api/v1/namespaces/default/configmaps?fieldSelector=metadata.name%3Da%5C%2Cb%5C%3Dc%26d%3F&limit=250",
		"/api/v1/configmaps?labelSelector=nobody%3Dhas-this&limit=250",
	}
	if !slices.Equal(got, want) {
		t.Fatalf("asked for %v", got)
	}
}

func TestUntilReadsAgainWhileTheWatchHangs(t *testing.T) {
	f := setUp(t)
	// The watch would be given up only long after the deadline.
	f.reconnect(time.Hour)
	f.Create("someone", f.configMap("state: down"))
	change := f.patchFirst(goUp)
	f.onNth(2, http.MethodGet, func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
		change(w, r, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { testcluster.Stall(w, r, nil) }))
	})
	f.untilSubject(isUp)
}
