package manifest_test

import (
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/providertest"
	"github.com/kubemux/terraform-provider-kubemux/internal/dev/testcluster"
)

const (
	theWait   = "kubernetes_wait.x"
	shortWait = `timeouts { create = "1s" }`
	byName    = `name = "x"`
)

// waitOn returns a wait in the test's namespace for "apiVersion Kind".
func waitOn(kind string, arguments ...string) string {
	apiVersion, kind, _ := strings.Cut(kind, " ")
	return `resource "kubernetes_wait" "x" {
		api_version = "` + apiVersion + `"
		kind = "` + kind + `"
		namespace = "@ns"
		` + strings.Join(arguments, "\n") + "\n}"
}

func labelled(name, state string) string {
	return `{apiVersion: v1, kind: ConfigMap, metadata: {name: ` + name + `, namespace: "@ns", labels: {app: web}}, data: {state: "` + state + `"}}`
}

func TestAWaitRecordsItsMatchesAndThenMakesNoRequest(t *testing.T) {
	w := providertest.New(t)
	w.Put(providertest.Documents(labelled("b", "up"), labelled("a", "up"), configMap("other", "{}")))
	selection := "label_selector = \"app in (web)\"\nmin_count = 2\nfields = { \"data.state\" = \"^up$\" }"
	w.Config(waitOn("v1 ConfigMap", selection)).Apply()
	same(w, "the requests, with that for the cluster's identity", len(w.Requests()), 1+1)
	same(w, "the first", w.Attribute(theWait, "objects.0.metadata.name"), "a")
	same(w, "the second", w.Attribute(theWait, "objects.1.metadata.name"), "b")
	same(w, "a third", w.Attribute(theWait, "objects.2"), "null")
	same(w, "managedFields", w.Attribute(theWait, "objects.0.metadata.managedFields"), "null")

	w.Delete("v1 ConfigMap a")
	w.Plan().Does(actions{})
	w.Config(waitOn("v1 ConfigMap", selection, shortWait)).Apply().Does(actions{theWait: providertest.Update})
	same(w, "the first", w.Attribute(theWait, "objects.0.metadata.name"), "a")
	w.Destroy()
	same(w, "the requests", len(w.Requests()), 0)
}

func TestAFailedWaitIsMadeAgain(t *testing.T) {
	w := providertest.New(t)
	config := func(trigger string) *workspace {
		return w.Config(waitOn("v1 ConfigMap", `label_selector = "app=web"`, `fields = { "data.state" = "up" }`, shortWait,
			`triggers = { run = "`+trigger+`" }`))
	}
	config("one").Fails().Has("The wait timed out", "/* (app=web): not ready after", "0 found, at least 1 wanted")
	same(w, "the resources in state", len(w.Addresses()), 0)
	w.Put(labelled("a", "up"))
	w.Converges().Does(actions{theWait: providertest.Create})

	before := w.State(theWait)
	w.Put(labelled("b", "down"))
	config("two").Fails().Has("2 found, 1 not ready", "/b: data.state does not match").Lacks("/a:")
	same(w, "the state", w.State(theWait), before)
	w.Put(labelled("b", "up"))
	w.Converges().Does(actions{theWait: providertest.Update})
	same(w, "the second", w.Attribute(theWait, "objects.1.data.state"), "up")
}

func TestAWaitShowsNoValueOfASecret(t *testing.T) {
	w := providertest.New(t)
	w.Put(`{apiVersion: v1, kind: Secret, data: {key: dGVsbHRhbGUh}, metadata: {name: x, namespace: "@ns",
		annotations: {kubectl.kubernetes.io/last-applied-configuration: '{"stringData":{"key":"telltale!"}}', copy: telltale!}}}`)
	w.Config(waitOn("v1 Secret", byName, `fields = { "data.key" = "^other$" }`, shortWait)).Fails().
		Has("data.key does not match").Lacks("telltale", "dGVsbHRhbGUh")
	w.Config(waitOn("v1 Secret", byName, `fields = { "data.key" = "*" }`)).Converges()
	same(w, "the data", w.Attribute(theWait, "objects.0.data"), `{"key":null}`)
	same(w, "whether state has the value", strings.Contains(w.State(theWait), "telltale"), false)
}

func TestAWaitForARolloutAndACondition(t *testing.T) {
	w := providertest.New(t)
	w.Put(providertest.Deployment("x", "app"))
	w.Config(waitOn("apps/v1 Deployment", byName, "rollout = true", `condition { type = "Available" }`)).Converges()
	same(w, "the ready replicas", w.Attribute(theWait, "objects.0.status.readyReplicas"), "1")
	w.Config(waitOn("apps/v1 Deployment", byName, `condition { type = "Other" }`, shortWait)).Fails().Has("it has no condition Other")
}

func TestAWaitForAKindThatIsStillToCome(t *testing.T) {
	w := providertest.New(t)
	const kind = "@ns.example.com/v1 Widget"
	w.Config(waitOn(kind, byName, "deleted = true")).Converges().Has("counts as deleted")
	same(w, "the objects", w.Attribute(theWait, "objects"), "[]")

	install := sync.OnceFunc(func() {
		w.Put(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: widgets.@ns.example.com},
			spec: {group: "@ns.example.com", scope: Namespaced, names: {kind: Widget, plural: widgets}, versions: [{name: v1, served: true,
			storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}`)
		w.Put(`{apiVersion: "@ns.example.com/v1", kind: Widget, metadata: {name: x, namespace: "@ns"}, spec: {mixed: [1, null, a, {}, []]},
			status: {conditions: [{type: Ready, status: "True", observedGeneration: 1}]}}`)
	})
	w.Proxy().Inject(func(*http.Request) testcluster.Fault {
		return func(reply http.ResponseWriter, r *http.Request, next http.Handler) {
			next.ServeHTTP(reply, r)
			install()
		}
	})
	w.Config(waitOn(kind, byName, `condition { type = "Ready" }`)).Converges()
	same(w, "the list", w.Attribute(theWait, "objects.0.spec.mixed"), `[1,null,"a",{},[]]`)

	w.Edit(kind+" x", `{"spec":{"size":2}}`)
	w.Config(waitOn(kind, byName, `condition { type = "Ready" }`, `triggers = { size = 2 }`, shortWait)).Fails().Has("an earlier generation")
	w.Config(waitOn("@ns.example.com/v2 Widget", byName, "deleted = true", shortWait)).Fails().Has("not deleted after", "1 found")

	w.Config(waitOn("apiextensions.k8s.io/v1 CustomResourceDefinition", `name = "widgets.@ns.example.com"`, `condition { type = "Established" }`)).Converges()
	same(w, "the version", w.Attribute(theWait, "objects.0.spec.versions.0"), `{"name":"v1","served":true,"storage":true}`)
}

func TestAWaitIsPlannedFromUnknownValues(t *testing.T) {
	w := providertest.New(t)
	w.Put(labelled("x", "up"))
	w.Provider = `provider "kubernetes" { insecure = unknown(false) }`
	w.Config(waitOn("v1 ConfigMap", `name = unknown("x")`, `label_selector = unknown(null)`, `deleted = unknown(false)`,
		`fields = { "data.state" = unknown("up") }`))
	same(w, "the planned objects", w.Plan().Planned(theWait, "objects"), providertest.Unknown)
	same(w, "the requests", len(w.Requests()), 0)
	w.Converges()
}

func TestASenselessWaitIsRefused(t *testing.T) {
	w := providertest.New(t)
	for arguments, message := range map[string]string{
		``:                                       "Set name or label_selector",
		`name = "x"; label_selector = "a"`:       "Remove one of them",
		`name = "x"; min_count = 2`:              "exactly one object",
		`label_selector = "a"; min_count = -1`:   "at least 0",
		`label_selector = "a=b&watch=true"`:      "is not a label selector",
		`name = "../secrets/x"`:                  "cannot be a name",
		`name = ""`:                              "cannot be a name",
		`name = "x"; rollout = true`:             "has no rollout",
		`name = "x"; fields = { a = "(" }`:       "missing closing )",
		`name = "x"; fields = { "a[" = "*" }`:    "a bracket is not closed",
		`name = "x"; fields = { a = null }`:      "the expression is null",
		`name = "x"; timeouts { create = "10" }`: "is not a duration",

		`name = "x"; deleted = true; condition { type = "A" }`:                              "until nothing matches",
		`name = "x"; condition { type = "A" }; condition {; type = "A"; status = "False";}`: "both True and False",
	} {
		w.Config(waitOn("v1 ConfigMap", strings.Split(arguments, ";")...)).TryPlan().Failed().Has(message)
	}
	same(w, "the requests", len(w.Requests()), 0)
}

func TestAWaitForTheDeletionOfAMisspeltKindFails(t *testing.T) {
	w := providertest.New(t)
	w.Config(waitOn("apps/v1 Deploymnet", `name = "x"`, "deleted = true")).Fails().Has("Deploymnet", "Deployment")
	// A CRD may have gone, and its objects with it.
	w.Config(waitOn("example.com/v1 Thing", `name = "x"`, "deleted = true")).Apply().Has("Nothing to wait for")
}
