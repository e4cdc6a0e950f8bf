package engine_test

import (
	"net/http"
	"testing"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/kubetest"
	"github.com/kubemux/terraform-provider-kubemux/internal/dev/testcluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/engine"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/fields"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/notice"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

func TestApplySaysWhetherItCreated(t *testing.T) {
	eachMethod(t, func(t *testing.T, f *fixture, method engine.Method) {
		for _, want := range []bool{true, false} {
			applied := kubetest.Must(f.engine.Apply(t.Context(), f.configMap("k: v"), engine.ApplyOptions{Method: method}))(t)
			if applied.Created != want || applied.Live.UID() != f.UID(subject) {
				t.Fatalf("got %+v; want Created = %t", applied, want)
			}
		}
	})
}

func TestApplyRemovesWhatLeftTheBodyAndKeepsWhatOthersAdded(t *testing.T) {
	eachMethod(t, func(_ *testing.T, f *fixture, method engine.Method) {
		past := f.apply(f.configMap("changed: old, dropped: old"), engine.ApplyOptions{Method: method})
		f.Edit(subject, `{"data":{"theirs":"v"}}`)
		f.Requests()
		f.apply(f.configMap("changed: new"), engine.ApplyOptions{Method: method, Past: past})
		f.Holds(subject, "data", `{"changed":"new","theirs":"v"}`)
		f.wantVerbs("get", "patch")
	})
}

func TestAChangeOfMethodStillRemovesWhatLeftTheBody(t *testing.T) {
	other := engine.Method{ServerSide: true, Manager: "other"}
	for name, each := range map[string]struct {
		from, to engine.Method
		bodyLost bool
	}{
		"to server-side":               {from: clientSide, to: serverSide},
		"to another manager":           {from: serverSide, to: other},
		"to client-side":               {from: serverSide, to: clientSide},
		"to client-side, body unknown": {from: serverSide, to: clientSide, bodyLost: true},
	} {
		t.Run(name, func(t *testing.T) {
			f := setUp(t)
			past := f.apply(f.configMap("changed: old, dropped: old"), engine.ApplyOptions{Method: each.from})
			if each.bodyLost {
				past.Body = nil
				past.Unwanted = func(addition fields.Change) bool { return addition.Owner.Class == fields.Ours }
				past.Shown = func(object.Object) bool { return true }
			}
			f.apply(f.configMap("changed: new"), engine.ApplyOptions{Method: each.to, Past: past})
			f.Holds(subject, "data", `{"changed":"new"}`)
		})
	}
}

func TestAdoptionRemovesNothing(t *testing.T) {
	eachMethod(t, func(_ *testing.T, f *fixture, method engine.Method) {
		past := f.apply(f.configMap("k: old, unlisted: v"), engine.ApplyOptions{Method: method})
		past.Adopted = true
		f.apply(f.configMap("k: new"), engine.ApplyOptions{Method: method, Past: past})
		f.Holds(subject, "data", `{"k":"new","unlisted":"v"}`)
	})
}

func TestApplyHonoursMustBeNew(t *testing.T) {
	f := setUp(t)
	f.Create("someone", f.configMap("k: theirs"))
	_, err := f.engine.Apply(t.Context(), f.configMap("k: ours"), engine.ApplyOptions{MustBeNew: true})
	wantError(t, err, engine.ErrExists)
	wantMessage(t, err, f.Expand("ConfigMap @ns/a: "))

	f.WroteNothing()
}

func TestApplyOfANewObjectSurvivesALostReply(t *testing.T) {
	eachMethod(t, func(_ *testing.T, f *fixture, method engine.Method) {
		f.onNth(1, creatingMethod(method), testcluster.LoseReply)
		f.apply(f.configMap("k: v"), engine.ApplyOptions{Method: method, MustBeNew: true})
		f.Holds(subject, "data.k", "v")
	})
}

func TestARetryDoesNotTakeOverWhatSomeoneElseJustCreated(t *testing.T) {
	eachMethod(t, func(t *testing.T, f *fixture, method engine.Method) {
		f.onNth(1, creatingMethod(method), f.createFirst(f.configMap("k: theirs"), testcluster.Reset))
		_, err := f.engine.Apply(t.Context(), f.configMap("k: ours"), engine.ApplyOptions{Method: method, MustBeNew: true, Force: true})
		wantError(t, err, engine.ErrExists)
		f.Holds(subject, "data.k", "theirs")
	})
}

func creatingMethod(method engine.Method) string {
	if method.ServerSide {
		return http.MethodPatch
	}
	return http.MethodPost
}

func TestApplyWaitsForItsNamespace(t *testing.T) {
	f := setUp(t)
	f.onNth(2, http.MethodPost, f.createFirst(f.Object(`{apiVersion: v1, kind: Namespace, metadata: {name: "@ns-late"}}`), nil))
	f.apply(f.Object(`{apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: "@ns-late"}}`), engine.ApplyOptions{})
	f.Require("v1 ConfigMap @ns-late/a")
}

func TestApplyWaitsForAPodsServiceAccount(t *testing.T) {
	f := setUp(t)
	f.onNth(2, http.MethodPost, f.createFirst(f.body("v1 ServiceAccount", ""), nil))
	f.apply(f.body("v1 Pod", "spec: {serviceAccountName: a, containers: [{name: c, image: web}]}"), engine.ApplyOptions{})
	f.Require("v1 Pod a")
}

func TestApplyRepeatsOnlyTheRefusalsThatEndByThemselves(t *testing.T) {
	for message, repeated := range map[string]bool{
		"unable to create new content in namespace a because it is being terminated": true,
		"status unknown for quota: a, resources: configmaps":                         true,
		"create not allowed while custom resource definition is terminating":         true,
		"exceeded quota: a": false,
	} {
		t.Run(message, func(t *testing.T) {
			f := setUp(t)
			f.onNth(1, http.MethodPost, func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
				w.WriteHeader(http.StatusForbidden)
				_, _ = w.Write(object.JSON(object.Object{"kind": "Status", "message": message}))
			})
			_, err := f.engine.Apply(t.Context(), f.configMap("k: v"), engine.ApplyOptions{})
			if succeeded := err == nil; succeeded != repeated {
				t.Fatalf("got %v; want repeated = %t", err, repeated)
			}
		})
	}
}

func TestApplyWaitsForATerminatingNamesakeToGo(t *testing.T) {
	f := setUp(t)
	old := f.Create("someone", f.body("v1 ConfigMap", "metadata: {finalizers: [example.com/hold]}"))
	f.Check(f.engine.Delete(t.Context(), old.Ref(), engine.DeleteOptions{}))
	f.onNth(3, http.MethodGet, f.patchFirst(`{"metadata":{"finalizers":null}}`))
	f.apply(f.configMap("k: v"), engine.ApplyOptions{})
	if f.UID(subject) == old.UID() {
		t.Fatal("the terminating object was updated")
	}
}

func TestApplyHidesTheValuesOfASecret(t *testing.T) {
	f := setUp(t)
	ctx, board := notice.Open(t.Context())
	kubetest.Must(f.engine.Apply(ctx, f.body("v1 Secret", "stringData: {k: correct-horse}"), engine.ApplyOptions{}))(t)
	if got := board.Scrub("correct-horse"); got != notice.Hidden {
		t.Fatalf("a message would show %q", got)
	}
}
