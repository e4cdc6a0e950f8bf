package acceptance

import (
	"encoding/json"
	"os"
	"regexp"
	"strings"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/acctest"
	"github.com/kubemux/terraform-provider-kubemux/internal/dev/bigcrd"
	"github.com/kubemux/terraform-provider-kubemux/internal/dev/providertest"
)

// bundleLine is the expression that docs/guides/plans.md gives for a line of planned_changes, as jq spells it.
const bundleLine = `^(?<verb>[a-z]+(?: or [a-z]+)?) (?<kind>[A-Z][^ ]*) (?<name>[^ ]+(?: [^ (\\[]+)*)`

func TestAPolicyReadsKindsNamesAndActionsFromAPlan(t *testing.T) {
	w := acctest.New(t)
	w.Text(string(acctest.Must(os.ReadFile("../../../docs/guides/plans.md"))(t))).Has(bundleLine)
	w.Config(bundle("all", joined(configMap("edited", "{key: one}"), configMap("old", "{}")))).Apply()
	w.Config(
		bundle("all", joined(configMap("edited", "{key: two}"), bigcrd.YAML("@ns.example.com", "Widget", 20_000))),
		providertest.ClientSide.Resource("x", bigcrd.YAML("@ns.example.com", "Gadget", 20_000)),
		providertest.Manifest.Resource("x", bigcrd.YAML("@ns.example.com", "Gizmo", 20_000)),
		`resource "kubernetes_manifest_patch" "x" {
			api_version = "v1"
			kind        = "ConfigMap"
			namespace   = "@ns"
			name        = "edited"
			patch       = { data = { added = "new" } }
		}`,
	).Do("plan", "-out=plan")
	var plan tfjson.Plan
	w.Check(json.Unmarshal(acctest.Must(w.Command(t.Context(), "show", "-json", "plan").Output())(t), &plan))
	after := map[string]map[string]any{}
	actions := map[string]tfjson.Actions{}
	for _, resource := range plan.ResourceChanges {
		after[resource.Type], _ = resource.Change.After.(map[string]any)
		actions[resource.Type] = resource.Change.Actions
	}
	group := w.Namespace + ".example.com"
	same(w, "the actions", jsonOf(actions), `{"kubectl_manifest":["create"],"kubectl_manifests":["update"],"kubernetes_manifest":["create"],`+
		`"kubernetes_manifest_patch":["create"]}`)
	same(w, "the kind", jsonOf(after["kubectl_manifest"]["kind"]), `"CustomResourceDefinition"`)
	same(w, "the name", jsonOf(after["kubectl_manifest"]["name"]), `"gadgets.`+group+`"`)
	w.Text(jsonOf(after["kubectl_manifest"]["yaml_body"])).Has("kubemux.io/packed").Lacks("openAPIV3Schema")
	w.Text(jsonOf(after["kubernetes_manifest"]["manifest"])).Has(`"kind":"CustomResourceDefinition"`, "gizmos."+group).Lacks("openAPIV3Schema")
	w.Text(jsonOf(after["kubectl_manifests"]["yaml_body"])).Has("kubemux-bundle").Lacks("Widget")
	patched, _ := after["kubernetes_manifest_patch"]["planned_changes"].(string)
	w.Text(patched).Has("change ConfigMap " + w.Namespace + `/edited data.added: (live value) -> "new"`)

	lines, _ := after["kubectl_manifests"]["planned_changes"].(string)
	verbs := map[string]string{}
	pattern := regexp.MustCompile(strings.ReplaceAll(bundleLine, `\\`, `\`))
	for line := range strings.SplitSeq(lines, "\n") {
		if match := pattern.FindStringSubmatch(line); match != nil {
			verbs[match[2]+" "+match[3]] = match[1]
		}
	}
	same(w, "the bundle's objects", jsonOf(verbs), jsonOf(map[string]string{
		"CustomResourceDefinition widgets." + group: "add",
		"ConfigMap " + w.Namespace + "/edited":      "change",
		"ConfigMap " + w.Namespace + "/old":         "prune",
	}))
}
