package engine_test

import (
	"fmt"
	"io"
	"net/http"
	"testing"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/testcluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/engine"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// creation is one way in which a new resource makes its object.
type creation struct {
	send func(*fixture, object.Object) error
	// method is that of its request.
	method string
	// adopts says that it takes over an object that exists.
	adopts bool
}

func eachCreation(t *testing.T, run func(*testing.T, *fixture, creation)) {
	t.Helper()
	t.Parallel()
	applyWith := func(options engine.ApplyOptions) func(*fixture, object.Object) error {
		return func(f *fixture, body object.Object) error {
			_, err := f.engine.Apply(f.T.Context(), body, options)
			return err
		}
	}
	post := func(f *fixture, body object.Object) error {
		_, err := f.engine.Create(f.T.Context(), body)
		return err
	}
	for name, way := range map[string]creation{
		"typed":       {send: post, method: http.MethodPost},
		"client-side": {send: applyWith(engine.ApplyOptions{Method: clientSide}), method: http.MethodPost, adopts: true},
		"server-side": {send: applyWith(engine.ApplyOptions{Method: serverSide}), method: http.MethodPatch, adopts: true},
		"must be new": {send: applyWith(engine.ApplyOptions{Method: serverSide, MustBeNew: true}), method: http.MethodPatch},
	} {
		t.Run(name, func(t *testing.T) { run(t, setUp(t), way) })
	}
}

// createOthers makes enough neighbours of the subject for their collection to be listed.
func (f *fixture) createOthers(way creation) {
	for i := range 20 {
		body := f.configMap("k: v")
		body.Set(fmt.Sprint("other", i), "metadata", "name")
		f.Check(way.send(f, body))
	}
}

func TestManyCreatesShareOneList(t *testing.T) {
	eachCreation(t, func(t *testing.T, f *fixture, way creation) {
		f.Requests()
		f.createOthers(way)
		if counts := f.countVerbs(); counts["get"] != 3 || counts["list"] != 1 || counts["create"]+counts["patch"] != 20 {
			t.Errorf("got %v", counts)
		}
	})
}

func TestANameThatIsTakenSinceTheListIsNotCreatedOver(t *testing.T) {
	eachCreation(t, func(t *testing.T, f *fixture, way creation) {
		f.createOthers(way)
		theirs := f.Create("someone", f.configMap("theirs: v"))

		err := way.send(f, f.configMap("ours: v"))

		if way.adopts {
			f.Check(err)
			f.Holds(subject, "data.theirs", "v", "data.ours", "v")
		} else {
			wantError(t, err, engine.ErrExists)
			f.Holds(subject, "metadata.resourceVersion", theirs.ResourceVersion())
		}
		if f.engine.Ledger().Created(theirs.Ref()) {
			t.Error("the run counts the object as its own creation")
		}
	})
}

func TestACreateAfterTheListSurvivesALostReply(t *testing.T) {
	eachCreation(t, func(_ *testing.T, f *fixture, way creation) {
		f.createOthers(way)
		f.onNth(1, way.method, testcluster.LoseReply)
		f.Check(way.send(f, f.configMap("k: v")))
		f.Holds(subject, "data.k", "v")
	})
}

func TestAListThatFailsOrIsUnfinishedFreesNoName(t *testing.T) {
	unfinished := func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		_, _ = io.WriteString(w, `{"kind":"ConfigMapList","metadata":{"continue":"more"},"items":[]}`)
	}
	for name, fault := range map[string]testcluster.Fault{"refused": testcluster.Refuse(http.StatusForbidden, ""), "unfinished": unfinished} {
		t.Run(name, func(t *testing.T) {
			eachCreation(t, func(t *testing.T, f *fixture, way creation) {
				f.proxy.Inject(func(r *http.Request) testcluster.Fault {
					if r.URL.Query().Has("limit") {
						return fault
					}
					return nil
				})
				f.Requests()
				f.createOthers(way)
				if counts := f.countVerbs(); counts["get"] != 20 {
					t.Errorf("got %v", counts)
				}
			})
		})
	}
}
