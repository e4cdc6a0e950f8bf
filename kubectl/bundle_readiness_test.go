package kubectl_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/providertest"
	"github.com/kubemux/terraform-provider-kubemux/internal/dev/testcluster"
)

// reporting defines a kind that has a status.
func reporting(group, kind string) string {
	return fmt.Sprintf(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: "%[3]ss.%[1]s"},
  spec: {group: "%[1]s", scope: Namespaced, names: {kind: %[2]s, plural: %[3]ss}, versions: [{name: v1, served: true, storage: true,
    subresources: {status: {}}, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}`, group, kind, strings.ToLower(kind))
}

const theStore = "@ns.example.com/v1 Store db"

func store(name, annotations string) string {
	return annotated(`"@ns.example.com/v1", kind: Store`, name, annotations, "spec: {}")
}

func readyIs(status string) string {
	return `{"conditions": [{"type": "Ready", "status": "` + status + `", "message": "no quorum"}]}`
}

// controller stands in for a slow one. Each time that the provider reads an object which exists, it gives it its next status.
// Before each, it calls meanwhile.
func controller(w *workspace, name string, meanwhile func(), statuses ...string) (finished func() bool) {
	var mu sync.Mutex
	ref := w.Ref(name)
	suffix := "/" + strings.ToLower(ref.Kind) + "s/" + ref.Name
	w.Proxy().Inject(func(r *http.Request) testcluster.Fault {
		mu.Lock()
		defer mu.Unlock()
		if r.Method == http.MethodGet && strings.HasSuffix(r.URL.Path, suffix) && len(statuses) > 0 && w.Get(name) != nil {
			meanwhile()
			w.EditAs("operator", name, `{"status": `+statuses[0]+`}`, "status")
			statuses = statuses[1:]
		}
		return nil
	})
	return func() bool {
		mu.Lock()
		defer mu.Unlock()
		return len(statuses) == 0
	}
}

func TestANewCustomResourceIsJudgedByItsFirstStatus(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ store, next, honor string }{
		"in a wave":         {"a: b", argoWave + `"1"`, honorArgo},
		"as a hook":         {argoHook + "PreSync", "a: b", honorArgo},
		"in the final wait": {"a: b", "helm.sh/hook: post-install", honorHelm},
	} {
		t.Run(name, func(t *testing.T) {
			w := providertest.New(t)
			w.Put(reporting("@ns.example.com", "Store"))
			finished := controller(w, theStore, func() { w.Gone(theConfigMap) }, "{}", readyIs("False"), readyIs("True"))
			w.Config(bundle(documents(store("db", c.store), annotatedMap("x", c.next)), c.honor, inOurs, soon)).Apply()
			same(w, "whether the apply has seen each status", finished(), true)
		})
	}
}

func TestAHelmHookIsSeenByItsControllerButNotAwaited(t *testing.T) {
	w := providertest.New(t)
	w.Put(reporting("@ns.example.com", "Store"))
	finished := controller(w, theStore, func() {}, "{}", "{}", readyIs("False"))
	hook := store("db", "helm.sh/hook: pre-install, helm.sh/hook-delete-policy: hook-succeeded")
	w.Config(bundle(documents(hook, annotatedMap("x", "a: b")), honorHelm, inOurs, soon)).Apply()
	same(w, "whether the hook got its status", finished(), true)
	w.Gone(theStore)
}

func TestCustomResourcesThatNeverGetAStatusShareOneWait(t *testing.T) {
	w := providertest.New(t)
	config := func(version string) string {
		all := []string{reporting("@ns.example.com", "Store")}
		// These are three rounds of the objects that are awaited side by side. A wait for each round would not end in time.
		for i := range 70 {
			all = append(all, store(fmt.Sprint("s", i), "version: "+version))
		}
		return bundle(documents(all...), inOurs, "timeouts {\ncreate = \"29s\"\nupdate = \"9s\"\n}")
	}
	w.Config(config("first")).Apply()
	w.Config(config("second")).Converges()
}

func TestAWorkflowIsAwaitedByItsPhase(t *testing.T) {
	const workflow = "argoproj.io/v1 Workflow migrate"
	hook := annotated("argoproj.io/v1, kind: Workflow", "migrate", argoHook+"PreSync, "+argoPolicy+"HookSucceeded", "spec: {}")
	config := bundle(documents(hook, annotatedMap("x", "a: b")), honorArgo, inOurs, soon)
	w := providertest.New(t)
	w.Put(reporting("argoproj.io", "Workflow"))
	controller(w, workflow, func() { w.Gone(theConfigMap) }, `{"phase": "Running"}`, `{"phase": "Error", "message": "no disk"}`)
	w.Config(config).Fails().Has("Workflow @ns/migrate", "its phase is Error (no disk)")

	w.Delete(workflow)
	finished := controller(w, workflow, func() { w.Gone(theConfigMap) }, `{"phase": "Pending"}`, `{"phase": "Running"}`, `{"phase": "Succeeded"}`)
	w.Converges()
	same(w, "whether the Workflow has ended", finished(), true)
	w.Gone(workflow)
}

func TestAWaveOfHooksIsAppliedWholeAndThenAwaited(t *testing.T) {
	w := providertest.New(t)
	w.Put(reporting("@ns.example.com", "Store"))
	// The Job's account comes only once the Store is there, as a Secret comes from an ExternalSecret.
	var once sync.Once
	w.Proxy().Inject(func(r *http.Request) testcluster.Fault {
		if r.Method == http.MethodPatch && strings.HasSuffix(r.URL.Path, "/stores/db") {
			once.Do(func() { w.Put(`{apiVersion: v1, kind: ServiceAccount, metadata: {name: made, namespace: "@ns"}}`) })
		}
		return nil
	})
	w.Config(bundle(documents(jobAs("made", "migrate", argoHook+"PreSync"), store("db", argoHook+"PreSync"), annotatedMap("x", "a: b")),
		honorArgo, inOurs, soon)).Converges()
	w.Holds("batch/v1 Job migrate", "status.succeeded", "1")
}

func annotatedPod(name, annotations, image string) string {
	return annotated("v1, kind: Pod", name, annotations, "spec: {restartPolicy: Never, containers: [{name: app, image: "+image+"}]}")
}

func TestAFailedPodIsAnError(t *testing.T) {
	w := providertest.New(t)
	w.Config(bundle(annotatedPod("once", "a: b", "task-crash"), inOurs, soon)).Fails().Has("Pod @ns/once", "the Pod failed", "exited with code 1")
}

func TestAnEarlierWaveMustBeHealthyThoughItIsNotWritten(t *testing.T) {
	w := providertest.New(t)
	w.Put(reporting("@ns.example.com", "Store"))
	config := func(version string) string {
		return bundle(documents(store("db", "a: b"), annotatedMap("x", argoWave+`"1", version: `+version)), honorArgo, inOurs, `timeouts { update = "2s" }`)
	}
	controller(w, theStore, func() {}, readyIs("True"))
	w.Config(config("first")).Converges()
	w.EditAs("operator", theStore, `{"status": `+readyIs("False")+`}`, "status")
	// A repair may be what the earlier wave needs.
	w.Delete(theConfigMap)
	w.Converges()
	w.Config(config("second")).Fails().Has("Store @ns/db", "no quorum")
	w.Holds(theConfigMap, "metadata.annotations.version", "first")
}
