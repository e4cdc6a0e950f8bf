package engine_test

import (
	"net/http"
	"testing"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/engine"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

func ignoring(method engine.Method, past engine.Past) engine.ApplyOptions {
	return engine.ApplyOptions{Method: method, Past: past, Force: true, Ignore: object.NewPatterns("data.held")}
}

func TestAnIgnoredFieldKeepsItsLiveValueUntilItsConfiguredOneChanges(t *testing.T) {
	eachMethod(t, func(_ *testing.T, f *fixture, method engine.Method) {
		past := f.apply(f.configMap("held: first, k: old"), ignoring(method, engine.Past{}))
		f.Edit(subject, `{"data":{"held":"theirs"}}`)
		past = f.apply(f.configMap("held: first, k: new"), ignoring(method, past))
		f.Holds(subject, "data.held", "theirs", "data.k", "new")
		f.apply(f.configMap("held: second, k: new"), ignoring(method, past))
		f.Holds(subject, "data.held", "second")
	})
}

func TestAnIgnoredFieldThatLeftTheBodyOutlivesEveryLaterApply(t *testing.T) {
	eachMethod(t, func(_ *testing.T, f *fixture, method engine.Method) {
		past := f.apply(f.configMap("held: first, k: v"), ignoring(method, engine.Past{}))
		for range 2 {
			past = f.apply(f.configMap("k: v"), ignoring(method, past))
			f.Holds(subject, "data.held", "first")
		}
	})
}

func TestAnOpaqueRecordStillTellsThatAnIgnoredFieldChanged(t *testing.T) {
	f := setUp(t)
	past := f.apply(f.configMap("held: first"), ignoring(clientSide, engine.Past{}))
	past.Body = nil
	if past.Held["data.held"] != "" {
		t.Fatalf("the record names the field: %v", past.Held)
	}
	f.apply(f.configMap("held: second"), ignoring(clientSide, past))
	f.Holds(subject, "data.held", "second")
}

func TestAHeldValueNeverOverwritesANewerOne(t *testing.T) {
	f := setUp(t)
	past := f.apply(f.configMap("held: first, k: old"), ignoring(serverSide, engine.Past{}))
	f.onNth(1, http.MethodPatch, f.patchFirst(`{"data":{"held":"newer"}}`))
	f.apply(f.configMap("held: first, k: new"), ignoring(serverSide, past))
	f.Holds(subject, "data.held", "newer", "data.k", "new")
}

func TestAnIgnoredFieldInAListFollowsItsItemsName(t *testing.T) {
	f := setUp(t)
	options := engine.ApplyOptions{Ignore: object.NewPatterns("spec.template.spec.containers.0.image")}
	body := f.deployment("{name: web, image: first}")
	options.Past = f.apply(body, options)
	f.Edit("apps/v1 Deployment a", `{"spec":{"template":{"spec":{"containers":[{"name":"sidecar","image":"mesh"},{"name":"web","image":"theirs"}]}}}}`)
	f.apply(body, options)
	f.Holds("apps/v1 Deployment a", "spec.template.spec.containers[1].image", "theirs")
}
