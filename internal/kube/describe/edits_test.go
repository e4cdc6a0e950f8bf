package describe

import (
	"fmt"
	"strings"
	"testing"

	kyaml "k8s.io/apimachinery/pkg/util/yaml"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/fields"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

func editedBody(t *testing.T, text string) object.Object {
	t.Helper()
	var body map[string]any
	if err := kyaml.Unmarshal([]byte(text), &body); err != nil {
		t.Fatal(err)
	}
	return body
}

func definitionWith(versions string) string {
	return "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, spec: {versions: [" + versions + "]}}"
}

func definitionOf(schema string) string {
	return definitionWith("{name: v1, schema: {openAPIV3Schema: " + schema + "}}")
}

func numbered(n int, format string) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, format, i+1)
	}
	return text.String()
}

func TestEditsReadAsTheEdit(t *testing.T) {
	text := "text: \"" + numbered(40, `row %d\n`) + "\""
	oneRow := strings.Replace(text, "row 20", "other", 1)
	for name, test := range map[string]struct{ old, current, mask, want string }{
		"an insertion": {old: "l: [{a: 1}, {a: 2}]", current: "l: [{a: 0}, {a: 1}, {a: 2}]", want: `l[0]: (absent) -> {"a":0}`},
		"a removal":    {old: "l: [a, b, c]", current: "l: [a, c]", want: `l[1]: "b" -> (absent)`},
		"two places":   {old: "l: [a, b, c]", current: "l: [x, a, b, d]", want: `l[0]: (absent) -> "x"|l[3]: "c" -> "d"`},
		"an insertion beside an edit": {
			old: "l: [{a: 1, b: 1}]", current: "l: [{a: 0}, {a: 1, b: 2}]", want: `l[0]: (absent) -> {"a":0}|l[1].b: 1 -> 2`,
		},
		"a masked item that moved": {
			old: "l: [a, secret]", current: "l: [x, a, b]", mask: "l.1", want: `l[0]: (absent) -> "x"|l[2]: (sensitive value) -> (sensitive value)`,
		},
		"a line": {
			old: text, current: oneRow,
			want: `text:|  line 19:   "row 19"|  line 20: - "row 20"|  line 20: + "other"|  line 21:   "row 21"`,
		},
		"a masked text": {old: text, current: oneRow, mask: "text", want: "text: (sensitive value) -> (sensitive value)"},
		"many lines": {
			old: text, current: `text: ""`,
			want: "text:|" + numbered(12, `  line %[1]d: - "row %[1]d"|`) + `  and 28 more changed lines`,
		},
		"versions": {
			old:     definitionWith("{name: v1, served: true, storage: true}, {name: v0}"),
			current: definitionWith("{name: v2, served: true, storage: true}, {name: v1}"),
			want: "version v0 is removed|version v2 is added, and becomes the storage version|" +
				"version v1 is no longer served|version v1 is no longer the storage version",
		},
		"fields": {
			old:     definitionOf("{properties: {a: {}, b: {items: {type: string}}, c: {}}}"),
			current: definitionOf("{required: [d], properties: {b: {items: {type: integer}}, c: {maximum: 1}, d: {}}}"),
			want: "v1: d is now required|v1: a is removed|v1: b[*] has another type: string -> integer|1 field added|" +
				"spec.versions[0].schema.openAPIV3Schema.properties.c.maximum: (absent) -> 1",
		},
		"descriptions, and a field of that name": {
			old:     definitionOf("{properties: {" + numbered(50, "f%d: {description: a}, ") + "description: {}}}"),
			current: definitionOf("{properties: {" + numbered(50, "f%d: {description: b}, ") + "}}"),
			want:    "v1: description is removed|50 descriptions changed",
		},
		"descriptions of columns": {
			old:     definitionWith("{name: v1, additionalPrinterColumns: [" + numbered(4, "{name: c%d, description: a}, ") + "]}"),
			current: definitionWith("{name: v1, additionalPrinterColumns: [" + numbered(4, "{name: c%d, description: b}, ") + "]}"),
			want:    "4 descriptions changed",
		},
		"a masked schema": {
			old: definitionOf("{type: string}"), current: definitionOf("{type: object}"), mask: "spec.versions",
			want: "spec.versions[0].schema.openAPIV3Schema.type: (sensitive value) -> (sensitive value)",
		},
	} {
		t.Run(name, func(t *testing.T) {
			old, current := editedBody(t, test.old), editedBody(t, test.current)
			mask := fields.Mask{Sensitive: strings.Fields(test.mask)}
			got := strings.Join(Lines(mask.Show(Edits(old, current), old, current)), "|")
			if got != test.want {
				t.Errorf("got  %s\nwant %s", got, test.want)
			}
		})
	}
}

func TestPathsOfACRDHoldNoValuesAndCountWhatIsCut(t *testing.T) {
	old := definitionOf("{properties: {" + numbered(25, "f%d: {type: string}, ") + "}}")
	got := Lines(Edits(editedBody(t, old), editedBody(t, strings.ReplaceAll(old, "string", "integer"))))
	if got[0] != "v1: f1 has another type" || got[len(got)-1] != "and 5 more removed, required or retyped fields" {
		t.Errorf("got %q", got)
	}
}
