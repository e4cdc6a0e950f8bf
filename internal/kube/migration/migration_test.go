package migration

import (
	"fmt"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/kubetest"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

func parse(t *testing.T, text string) object.Object {
	t.Helper()
	return kubetest.Must(object.FromJSON(kubetest.Must(yaml.YAMLToJSON([]byte(text)))(t)))(t)
}

func TestWhatAnEditOfACRDNeeds(t *testing.T) {
	const (
		v1, v1Stored = "{name: v1, served: true}", "{name: v1, served: true, storage: true}"
		v2, v2Stored = "{name: v2, served: true}", "{name: v2, served: true, storage: true}"
		webhook      = ", conversion: {strategy: Webhook}"
	)
	versions := func(entries ...string) string { return "versions: [" + strings.Join(entries, ", ") + "]" }
	for name, c := range map[string]struct{ stored, live, desired, wanted string }{
		"a version that was never stored": {"v2", versions(v1, v2Stored), versions(v2Stored), "nothing"},
		"another storage version":         {"v1", versions(v1Stored), versions(v1, v2Stored), "nothing"},
		"no storage version":              {"v1", versions(v1Stored), versions(v2), "nothing"},
		"a former storage version":        {"v1, v2", versions(v1, v2Stored), versions(v2Stored), "[v1] to v2 through null"},
		"the storage version": {"v1", versions(v1Stored), versions(v2Stored),
			`[v1] to v2 through {"versions":[{"name":"v2","served":true,"storage":true},{"name":"v1","served":true,"storage":false}]}`},
		"the storage version and the webhook": {"v1", versions(v1Stored, v2) + webhook, versions(v2Stored), `through {"conversion":{"strategy":"Webhook"}`},
		"a version that the webhook lacks":    {"v1", versions(v1Stored) + webhook, versions(v2Stored) + webhook, "nothing shows that its conversion webhook"},
		"a webhook that is new":               {"v1", versions(v1Stored, v2), versions(v2Stored) + webhook, "nothing shows that its conversion webhook"},
		"an unserved storage version":         {"v1", versions(v1Stored), versions("{name: v2, storage: true}"), "v2 is not served"},
	} {
		m, err := Between(parse(t, "{status: {storedVersions: ["+c.stored+"]}, spec: {"+c.live+"}}"), parse(t, "{spec: {"+c.desired+"}}"))
		found := "nothing"
		if err != nil {
			found = err.Error()
		} else if m != nil {
			found = fmt.Sprintf("%v to %s through %s", m.Dropped, m.Storage, object.JSON(m.Intermediate["spec"]))
		}
		if !strings.Contains(found, c.wanted) || c.wanted == "nothing" && found != c.wanted {
			t.Errorf("dropping %s needs %s, not %s", name, found, c.wanted)
		}
	}
}

func TestWhatASchemaPrunes(t *testing.T) {
	const open = keepsUnknown + ": true"
	for _, c := range []struct{ value, from, to, lost string }{
		{"apiVersion: v, kind: K, metadata: {name: x}, a: 1, b: 2", "", "properties: {a: {type: integer}}", "[b]"},
		{"a: [{b: 1}, {c: 2}]", "", "properties: {a: {items: {properties: {b: {type: integer}}}}}", "[a[1].c]"},
		{"a: {any: {b: 1, c: 2}}", "", "properties: {a: {additionalProperties: {properties: {b: {type: integer}}}}}", "[a.any.c]"},
		{"a: {b: [{c: 1}]}", "", open, "[]"},
		{"a: {b: 1}, c: 2", "", open + ", properties: {a: {type: object}}", "[a.b]"},
		{"a: {kind: K, b: 1}", "", "properties: {a: {x-kubernetes-embedded-resource: true}}", "[a.b]"},
		{"a: 1, b: 2", "properties: {a: {default: 1}, b: {default: 1}}", "", "[b]"},
		{"a: {b: 1}", "properties: {a: {default: {}, properties: {b: {default: 1}}}}", "", "[]"},
	} {
		found := fmt.Sprint(pruned(parse(t, "{"+c.value+"}"), parse(t, "{"+c.from+"}"), parse(t, "{"+c.to+"}")))
		if found != c.lost {
			t.Errorf("{%s} loses %s under {%s}, not %s", c.value, found, c.to, c.lost)
		}
	}
}

func TestEntriesThatDifferOnlyInTheirVersionsAreJoined(t *testing.T) {
	crd := parse(t, "{spec: {group: g, versions: [{name: v2}]}}")
	m := Migration{Storage: "v2", live: crd, desired: crd}
	found := string(object.JSON(m.ownersOf(parse(t, `{metadata: {managedFields: [
  {manager: a, operation: Update, apiVersion: g/v1, fieldsV1: {"f:spec": {}}},
  {manager: a, operation: Update, apiVersion: g/v2, fieldsV1: {"f:spec": {"f:size": {}}}},
  {manager: `+manager+`, operation: Update, apiVersion: g/v2, fieldsV1: {"f:colour": {}}}]}}`))))
	const wanted = `[{"apiVersion":"g/v2","fieldsV1":{"f:spec":{".":{},"f:size":{}}},"manager":"a","operation":"Update"}]`
	if found != wanted {
		t.Fatalf("the entries are %s, not %s", found, wanted)
	}
}
