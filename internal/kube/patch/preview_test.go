package patch

import (
	"strings"
	"testing"

	kyaml "k8s.io/apimachinery/pkg/util/yaml"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/describe"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/fields"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

func TestAPreviewTellsWhatIsWrittenWithoutTheObject(t *testing.T) {
	const hidden = "(live value) -> (sensitive value)"
	for name, test := range map[string]struct {
		kind, earlier, patch, sensitive, want string
		language                              Type
	}{
		"a value and a removal": {patch: "{a: {b: 1, c: null}}", want: "a.b: (live value) -> 1|a.c: (live value) -> (absent)"},
		"items go by name":      {patch: "{l: [{name: a, v: 1}, {name: b}]}", want: `l[name="a"].v: (live value) -> 1|l[name="b"].name: (live value) -> "b"`},
		"a merge sets a list":   {language: Merge, patch: "{l: [{name: a, v: 1}]}", want: `l: (live value) -> [{"name":"a","v":1}]`},
		"security first":        {patch: "{a: 1, spec: {hostPID: true}}", want: "spec.hostPID: (live value) -> true|a: (live value) -> 1"},
		"an edit": {
			earlier: "{same: 1, edited: 1, left: 1}", patch: "{same: 1, edited: 2, new: 1}",
			want: `edited: 1 -> 2|new: (live value) -> 1|left: leaves the patch (destroy_behavior = "restore")`,
		},
		"no edit":            {earlier: "{a: 1}", patch: "{a: 1}"},
		"a Secret":           {kind: "Secret", patch: "{stringData: {a: telltale}}", want: "data.a: " + hidden},
		"a Secret's list":    {kind: "Secret", patch: "{data: [{name: telltale, a: b}]}", want: "data: " + hidden},
		"a variable":         {patch: "{env: [{name: PASSWORD, value: telltale}]}", want: `env[name="PASSWORD"].value: ` + hidden},
		"a live position":    {patch: "{env: [{name: A, value: telltale}]}", sensitive: "env[3].value", want: `env[name="A"].value: ` + hidden},
		"a masked name":      {patch: "{env: [{name: telltale, value: b}]}", sensitive: "env", want: "env: " + hidden},
		"a name that is one": {patch: "{l: [{name: telltale-value, a: 1}], token: telltale-value}", want: `l: (live value) -> [{"a":1,"name":"(sensitive value)"}]|token: ` + hidden},
		"an earlier secret": {
			earlier: "{token: telltale-value}", patch: "{token: other-value, note: telltale-value}", want: "note: " + hidden + "|token: (sensitive value) -> (sensitive value)",
		},
		"another order": {
			language: JSON, earlier: "[{op: remove, path: /l/0}, {op: remove, path: /l/1}]", patch: "[{op: remove, path: /l/1}, {op: remove, path: /l/0}]",
			want: "l[1]: (live value) -> (absent)|l[0]: (live value) -> (absent)",
		},
		"operations": {
			language: JSON,
			patch:    "[{op: test, path: /a, value: 1}, {op: remove, path: /a}, {op: add, path: /args/-, value: --v=2}, {op: move, from: /b/0, path: /c}]",
			want:     `a: (live value) -> (absent)|args[-]: (absent) -> "--v=2"|c: move from b[0]`,
		},
		"operations whose neighbours are unknown": {
			language: JSON, patch: "[{op: replace, path: /env/3/value, value: telltale}, {op: replace, path: /args/1, value: telltale}]",
			want: "env[3].value: " + hidden + "|args[1]: " + hidden,
		},
		"an operation on a Secret": {kind: "Secret", language: JSON, patch: "[{op: add, path: /stringData/a, value: telltale}]", want: "stringData.a: " + hidden},
	} {
		t.Run(name, func(t *testing.T) {
			specOf := func(text string) *Spec {
				if text == "" {
					return nil
				}
				spec := Spec{Target: object.Ref{APIVersion: "v1", Kind: test.kind}, Type: test.language, Behavior: Restore}
				if err := kyaml.Unmarshal([]byte(text), &spec.Document); err != nil {
					t.Fatal(err)
				}
				return &spec
			}
			changes := specOf(test.patch).Preview(specOf(test.earlier), fields.Mask{Sensitive: object.NewPatterns(test.sensitive)})
			if got := strings.Join(describe.Lines(changes), "|"); got != test.want {
				t.Errorf("got  %s\nwant %s", got, test.want)
			}
		})
	}
}
