package charts

import (
	"fmt"
	"strings"
	"testing"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/acctest"
	"github.com/kubemux/terraform-provider-kubemux/internal/dev/toolchain"
)

// The probe shows its values, and the Go type of each at the top: a float64 of a million prints as 1e+06, and an int64 does not.
const probeTemplate = `apiVersion: v1
kind: ConfigMap
metadata: {name: {{ .Release.Name }} }
data:
  values: {{ toJson .Values | quote }}
  types: "{{ range $key, $value := .Values }}{{ $key }}={{ typeOf $value }} {{ end }}"
`

// valueArguments are the same for both resources.
var valueArguments = map[string]string{
	"order": `
values          = ["{a: values, b: values, c: values, d: values, e: values}"]
set             = [for name in ["b", "c", "d", "e"] : { name = name, value = "set" }]
set_list        = [for name in ["c", "d", "e"] : { name = name, value = ["list"] }]
set_sensitive   = [for name in ["d", "e"] : { name = name, value = "sensitive" }]
set_wo          = [{ name = "e", value = "write-only" }]
set_wo_revision = 1`,
	"values": `
values = [
  "{a: {x: 1, list: [1, 2]}, b: {x: 1}, big: 1000000, word: yes, nested: {added: 2}}",
  "", null, "# A comment", "null",
  "{a: {z: 2, list: [3]}, b: null, plain: null}",
]`,
	"set": `
values = ["list: [1, 2, 3]"]
set = [
  { name = "absent" },
  { name = "empty", value = "" },
  { name = "nothing", value = "null" },
  { name = "plain", value = "null" },
  { name = "truth", value = "true" },
  { name = "big", value = "1000000", type = "auto" },
  { name = "zero", value = "012" },
  { name = "fraction", value = "1.5" },
  { name = "first", value = "x,second=y" },
  { name = "comma", value = "x\\,y" },
  { name = "braces", value = "{x,1,true,null}" },
  { name = "dotted\\.key.child", value = "x=y" },
  { name = "list[1]", value = "x" },
  { name = "sparse[1].key", value = "1" },
  { name = "twice", value = "1" },
  { name = "twice", value = "2" },
]`,
	"string": `
set = [for i, value in [null, "", "null", "true", "12", "x\\,y", "{x,1}"] : { name = "v${i}", value = value, type = "string" }]`,
	"literal": `
set = concat(
  [for i, value in [null, "", "true", "12", "x,y=z", "[]", "{\"key\": 1}"] : { name = "v${i}", value = value, type = "literal" }],
  [{ name = "dotted.key", value = "x", type = "literal" }, { name = "nested", value = "{added: 2}", type = "literal" }],
)`,
	"list": `
set_list = [
  { name = "typed", value = ["x", "1", "true", "null", "1.5"] },
  { name = "none", value = [] },
  { name = "gaps", value = ["x", "", null, "y"] },
  { name = "commas", value = ["x,y", "x\\,y"] },
  { name = "dotted\\.key.child", value = ["x=y"] },
]`,
	"sensitive": `
set_sensitive = [
  { name = "empty", value = "" },
  { name = "number", value = "12" },
  { name = "text", value = "12", type = "string" },
  { name = "literal", value = "x,y", type = "literal" },
  { name = "braces", value = "{x,1}" },
]`,
	"write-only": `
set_wo_revision = 1
set_wo = [
  { name = "plain", value = "null" },
  { name = "number", value = "12" },
  { name = "text", value = "12", type = "string" },
  { name = "first", value = "x,second=y" },
]`,
}

func TestAChartGetsTheValuesThatHelmReleaseGives(t *testing.T) {
	w := acctest.New(t)
	w.File("probe/Chart.yaml", "{apiVersion: v2, name: probe, version: 1.0.0}")
	w.File("probe/values.yaml", "{plain: default, nested: {kept: 1}}")
	w.File("probe/templates/probe.yaml", probeTemplate)
	config := []string{useHelmProvider(w, toolchain.HelmProvider)}
	for name, arguments := range valueArguments {
		const resource = "resource %q %q {\nname = %q\nnamespace = \"@ns\"\nchart = \"./probe\"\n%s\n}"
		config = append(config,
			fmt.Sprintf(resource, "helm_release", name, "helm-"+name, arguments),
			fmt.Sprintf(resource, "kubectl_chart", name, "ours-"+name, arguments))
	}
	w.Config(config...).Converges()

	for name := range valueArguments {
		helms, ours := w.Require("v1 ConfigMap helm-"+name), w.Require("v1 ConfigMap ours-"+name)
		for _, key := range []string{"values", "types"} {
			if found, wanted := ours.String("data", key), helms.String("data", key); found != wanted || !strings.Contains(wanted, "nested") {
				t.Errorf("%s: the %s are\n%s\nand with helm_release\n%s", name, key, found, wanted)
			}
		}
	}
}
