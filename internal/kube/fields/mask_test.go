package fields

import (
	"slices"
	"strings"
	"testing"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

func TestAMaskHidesWhatItCoversAndNothingElse(t *testing.T) {
	const lastApplied = "metadata: {annotations: {" + object.LastApplied + ": telltale, a: shown}}"
	for _, each := range []struct {
		name, body    string
		fields, globs []string
	}{
		{name: "a Secret's data", body: "kind: Secret, data: {a: telltale}, type: shown"},
		{name: "a Secret's stringData", body: "kind: Secret, stringData: {a: telltale}, type: shown"},
		{name: "a Secret's data, indented too far", body: "kind: Secret, metadata: {name: shown, stringData: {a: telltale}}"},
		{name: "a Secret whose kind is misspelt", body: "kind: secret, stringData: {a: telltale}, type: shown"},
		{name: "a Secret whose group is misspelt", body: "apiVersion: core/v1, kind: Secret, data: {a: telltale}, type: shown"},
		{name: "a Secret's last applied copy", body: "kind: Secret, " + lastApplied},
		{name: "the last applied copy of any masked object", body: lastApplied + ", b: 1", globs: []string{"c"}},
		{name: "a field", body: "data: {a: telltale, ab: shown}", fields: []string{"data.a"}},
		{name: "a dotted key", body: "data: {a.b: telltale, a.c: shown}", fields: []string{"data.a.b"}},
		{name: "a list item", body: "args: [shown, telltale]", fields: []string{"args[1]"}},
		{name: "every list item", body: "env: [{name: shown, value: telltale}]", globs: []string{"env[*].value"}},
		{name: "any depth", body: "a: {b: [{token: telltale, c: shown}]}", globs: []string{"**.token"}},
	} {
		t.Run(each.name, func(t *testing.T) {
			body := parse(t, each.body)
			mask := MaskFor(body.Ref(), each.fields, each.globs)
			for output, text := range map[string]string{
				"the object": object.Text(mask.Redact(nil, map[string]any(body))),
				"an add":     strings.Join(Lines(Diff(nil, body), mask), "\n"),
				"a removal":  strings.Join(Lines(Diff(body, nil), mask), "\n"),
			} {
				if strings.Contains(text, "telltale") || !strings.Contains(text, "shown") {
					t.Errorf("%s reads %s", output, text)
				}
			}
			// This also fails if masking changed the body itself.
			secrets := mask.Secrets(body)
			if !slices.Equal(secrets, []string{"telltale", "dGVsbHRhbGU=", "\xb5\xe9\x65\xb5\xa9\x5e"}) {
				t.Errorf("the secrets are %q", secrets)
			}
		})
	}
}

func TestPathsShowNoValue(t *testing.T) {
	got := Paths(Diff(parse(t, "a: telltale, b: telltale"), parse(t, "b: other, c: telltale")))
	if !slices.Equal(got, []string{"a: removed", "b: changed", "c: added"}) {
		t.Errorf("got %q", got)
	}
}
