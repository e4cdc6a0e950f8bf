package manifest_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/bigcrd"
	"github.com/kubemux/terraform-provider-kubemux/internal/dev/providertest"
	"github.com/kubemux/terraform-provider-kubemux/internal/dev/testcluster"
)

// What all resources with a body have in common is tested in internal/lifecycle.

const theResource = "kubernetes_manifest.x"

func resource(yaml string, arguments ...string) string {
	return providertest.Manifest.Resource("x", yaml, arguments...)
}

func TestObjectHoldsTheServersDefaultsAndNoStatus(t *testing.T) {
	w := providertest.New(t)
	w.Config(resource(providertest.Deployment("x", "app"), "wait { rollout = true }")).Converges()
	w.Holds("apps/v1 Deployment x", "status.readyReplicas", "1")
	same(w, "the strategy", w.Attribute(theResource, "object.spec.strategy.type"), "RollingUpdate")
	same(w, "the status", w.Attribute(theResource, "object.status"), "null")
}

func TestObjectLacksTheValuesOfASecret(t *testing.T) {
	w := providertest.New(t)
	w.Config(resource(`{apiVersion: v1, kind: Secret, metadata: {name: x, namespace: "@ns"}, data: {key: c2Vjb25k}}`)).Converges()
	w.Holds("v1 Secret x", "data.key", "c2Vjb25k")
	same(w, "the name", w.Attribute(theResource, "object.metadata.name"), "x")
	same(w, "whether object has the value", strings.Contains(w.Attribute(theResource, "object"), "c2Vjb25k"), false)
}

func TestValuesAreCoercedToTheTypesOfTheKind(t *testing.T) {
	w := providertest.New(t)
	w.Config(resource(configMap("x", "{number: 1.5, truth: true}"))).Converges()
	w.Holds(theConfigMap, "data", `{"number":"1.5","truth":"true"}`)
}

func TestLastChangeListsPathsWithoutValues(t *testing.T) {
	w := providertest.New(t)
	w.Config(resource(configMap("x", "{key: first-value, other: one}"))).Apply()
	w.Config(resource(configMap("x", "{key: second-value, other: one}"))).Converges()
	summary := w.Attribute(theResource, "last_change")
	same(w, "whether it names the changed key", strings.Contains(summary, "data.key"), true)
	same(w, "whether it names the other key", strings.Contains(summary, "data.other"), false)
	same(w, "whether it shows a value", strings.Contains(summary, "-value"), false)
}

func TestAMistakeIsFoundAtPlan(t *testing.T) {
	w := providertest.New(t)
	for body, message := range map[string]string{
		`{apiVersion: v1, kind: ConfigMap, metadata: {name: x, namespace: "@ns"}, dataa: {a: b}}`: "knows no field dataa",
		`{apiVersion: v1, kind: ConfigMap, metadata: {name: x}}`:                                  "Set metadata.namespace",
		`{apiVersion: v1, kind: Namespace}`:                                                       "has no metadata.name",
	} {
		w.Config(resource(body)).TryPlan().Failed().Has(message)
	}
}

func TestComputedFieldsAreNotDrift(t *testing.T) {
	w := providertest.New(t)
	w.Config(resource(configMap("x", "{computed: one, key: one}"), `computed_fields = ["data.computed"]`)).Apply()
	w.Edit(theConfigMap, `{"data":{"computed":"by hand"}}`)
	w.Settles()
	w.Edit(theConfigMap, `{"data":{"key":"by hand"}}`)
	w.Plan().Does(actions{theResource: providertest.Update})
}

func TestACreateLeavesAnExistingObjectAloneAndTaintsNothing(t *testing.T) {
	w := providertest.New(t)
	w.Put(configMap("x", "{key: theirs}"))
	w.Config(resource(configMap("x", "{key: ours}"), providertest.Manifest.Force)).Fails().Has("it already exists", "import {")
	same(w, "the number of resources in state", len(w.Addresses()), 0)
	w.Holds(theConfigMap, "data.key", "theirs")
}

func TestAControllersFieldIsTakenOnlyByForce(t *testing.T) {
	w := providertest.New(t)
	w.Put(configMap("x", "{key: theirs}"))
	w.Import(theResource, "apiVersion=v1,kind=ConfigMap,namespace=@ns,name=x")
	body := configMap("x", "{key: ours}")
	w.Config(resource(body)).Fails().Has("someone", "force_conflicts = true")
	w.Holds(theConfigMap, "data.key", "theirs")
	w.Config(resource(body, providertest.Manifest.Force)).Converges()
	w.Holds(theConfigMap, "data.key", "ours")
}

func TestAPartlyUnknownManifestKeepsWhatIsKnown(t *testing.T) {
	w := providertest.New(t)
	config := func(value string) *workspace {
		return w.Config(`resource "kubernetes_manifest" "x" {
			manifest = { apiVersion = "v1", kind = "ConfigMap", metadata = { name = "x", namespace = "@ns" }, data = { key = unknown("` + value + `") } }
		}`)
	}
	config("one").Converges()
	result := config("two").Converges().Does(actions{theResource: providertest.Update})
	same(w, "the planned name", result.Planned(theResource, "object.metadata.name"), "x")
	same(w, "the planned value", result.Planned(theResource, "object.data.key"), providertest.Unknown)
	w.Holds(theConfigMap, "data.key", "two")
}

func TestALargeCRDIsPackedWhereItsSchemaWas(t *testing.T) {
	w := providertest.New(t)
	widget := `{apiVersion: "@ns.example.com/v1", kind: Widget, metadata: {name: x, namespace: "@ns"}, spec: {size: 1}}`
	w.Config(
		resource(bigcrd.YAML("@ns.example.com", "Widget", 40_000)),
		providertest.Manifest.Resource("widget", widget, "depends_on = ["+theResource+"]"),
	).Converges()
	w.Holds("@ns.example.com/v1 Widget x", "spec.size", "1")
	schema := w.Attribute(theResource, "manifest.spec.versions.0.schema")
	same(w, "whether the schema is a marker", strings.Contains(schema, "kubemux:packed:sha256:"), true)
	same(w, "the version", w.Attribute(theResource, "manifest.spec.versions.0.name"), "v1")
}

func TestAnUnknownProviderBlockPlansWithoutARequest(t *testing.T) {
	w := providertest.New(t)
	w.Provider = `provider "kubernetes" { insecure = unknown(false) }`
	w.Config(resource(configMap("x", "{key: one}"))).Plan().Does(actions{theResource: providertest.Create})
	same(w, "the number of requests", len(w.Requests()), 0)
	w.Converges()
	w.Holds(theConfigMap, "data.key", "one")
}

func TestReadyWaitsByTheRulesOfTheKind(t *testing.T) {
	const (
		gadget = "@ns.example.com/v1 Gadget x"
		body   = `{apiVersion: "@ns.example.com/v1", kind: Gadget, metadata: {name: x, namespace: "@ns"}, spec: {size: %d}}`
		limit  = `timeouts { update = "1s" }`
	)
	w := providertest.New(t)
	w.Put(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: gadgets.@ns.example.com},
	  spec: {group: "@ns.example.com", scope: Namespaced, names: {kind: Gadget, plural: gadgets},
	  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}`)
	config := func(size int, wait string) *workspace {
		return w.Config(resource(fmt.Sprintf(body, size), "wait {\n"+wait+"\n}", limit))
	}
	config(1, "").Apply()
	w.EditAs("operator", gadget, `{"status":{"conditions":[{"type":"Ready","status":"False","message":"warming up"}]}}`)
	config(2, "ready = false").Apply()
	config(3, "ready = true").Fails().Has("warming up")
	w.EditAs("operator", gadget, `{"status":{"conditions":[{"type":"Ready","status":"True"}]}}`)
	config(4, "ready = true\nfields = { \"status.url\" = \"*\" }").Fails().Has("status.url is not set")
	config(4, "ready = true").Converges()
}

func TestReadyWaitsForARollout(t *testing.T) {
	w := providertest.New(t)
	w.Config(resource(providertest.Deployment("x", "app"), "wait { ready = true }")).Apply()
	w.Holds("apps/v1 Deployment x", "status.readyReplicas", "1")
}

func TestReadyGivesANewCustomResourceTimeForItsFirstStatus(t *testing.T) {
	const gadget = "@ns.example.com/v1 Gadget x"
	w := providertest.New(t)
	w.Put(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: gadgets.@ns.example.com},
	  spec: {group: "@ns.example.com", scope: Namespaced, names: {kind: Gadget, plural: gadgets}, versions: [{name: v1, served: true, storage: true,
	  schema: {openAPIV3Schema: {type: object, properties: {status: {type: object, x-kubernetes-preserve-unknown-fields: true}}}}}]}}`)
	w.Proxy().Inject(func(r *http.Request) testcluster.Fault {
		if r.Method == http.MethodGet && strings.HasSuffix(r.URL.Path, "/gadgets/x") && w.Get(gadget) != nil {
			w.EditAs("operator", gadget, `{"status":{"conditions":[{"type":"Stalled","status":"True","message":"no licence"}]}}`)
		}
		return nil
	})
	w.Config(resource(`{apiVersion: "@ns.example.com/v1", kind: Gadget, metadata: {name: x, namespace: "@ns"}}`, "wait { ready = true }")).Fails().Has("no licence")
}
