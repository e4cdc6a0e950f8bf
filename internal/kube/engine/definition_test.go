package engine_test

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"testing"
	"time"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/kubetest"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/cluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/engine"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

const widget = "@ns.example.com/v1 Widget"

// definition returns the CRD of widgets, with the given properties in their spec.
func (f *fixture) definition(properties string) object.Object {
	f.T.Helper()
	return f.Object(`
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.@ns.example.com}
spec:
  group: "@ns.example.com"
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
    - name: v1
      served: true
      storage: true
      schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {` + properties + `}}}}}
`)
}

func TestACustomResourceCanFollowItsDefinitionAtOnce(t *testing.T) {
	f := setUp(t)
	crd := f.definition("size: {type: integer}")
	f.apply(crd, engine.ApplyOptions{})
	f.Holds("apiextensions.k8s.io/v1 CustomResourceDefinition widgets.@ns.example.com", "status.acceptedNames.kind", "Widget")
	f.Requests()
	past := f.apply(f.body(widget, "spec: {size: 1}"), engine.ApplyOptions{})
	// Discovery, the read and the write, none of them repeated.
	f.wantVerbs("get", "get", "create")

	// A float64 cannot hold this number.
	f.apply(f.body(widget, "spec: {size: 9007199254740993}"), engine.ApplyOptions{Past: past})
	f.Holds(widget+" a", "spec.size", "9007199254740993")
}

func TestApplyOfADefinitionReturnsOnceItsNewPropertyIsKnown(t *testing.T) {
	f := setUp(t)
	past := f.apply(f.definition("size: {type: integer}"), engine.ApplyOptions{})
	// A real server is seldom slow enough, so the first probe is given a field that stays unknown.
	probe := object.JSON(f.body(widget, "spec: {surplus: 1}"))
	f.onNth(1, http.MethodPost, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		r.Body = io.NopCloser(bytes.NewReader(probe))
		r.ContentLength = int64(len(probe))
		next.ServeHTTP(w, r)
	})
	f.Requests()
	f.apply(f.definition("size: {type: integer}, colour: {type: string}"), engine.ApplyOptions{Past: past})
	probes := 0
	for _, request := range f.Requests() {
		if request.Verb == "create" && !request.Writes() {
			probes++
		}
	}
	if probes < 2 {
		t.Fatalf("the refused probe was not repeated: %v", f.Last)
	}
	f.apply(f.body(widget, "spec: {colour: red}"), engine.ApplyOptions{})
	f.Holds(widget+" a", "spec.colour", "red")
}

func TestACustomResourceWaitsForItsDefinition(t *testing.T) {
	f := setUp(t)
	f.onNth(2, http.MethodGet, f.createFirst(f.definition("size: {type: integer}"), nil))
	f.apply(f.body(widget, "spec: {size: 1}"), engine.ApplyOptions{Method: serverSide})
	f.Holds(widget+" a", "spec.size", "1")
}

func TestAKindThatNeverComesIsReportedAsPending(t *testing.T) {
	f := setUp(t)
	client := kubetest.Must(cluster.New(f.RESTConfig(f.Cluster.Address), 2*time.Second))(t)
	_, err := engine.New(client, &engine.Ledger{}, nil).Await(t.Context(), f.Ref("v1 ConfigMop a"))
	if _, ok := errors.AsType[*engine.PendingError](err); !ok {
		t.Fatalf("got %v", err)
	}
	wantMessage(t, err, "nearest served: ConfigMap in v1")
}
