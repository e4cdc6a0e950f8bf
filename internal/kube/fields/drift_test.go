package fields

import (
	"fmt"
	"strings"
	"testing"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/yaml"
)

func parse(t *testing.T, fields string) object.Object {
	t.Helper()
	all, err := yaml.ParseAll("{kind: A, " + fields + "}")
	if err != nil {
		t.Fatal(err)
	}
	return all[0].Object
}

func TestCompareFindsOnlyWhatTheBodySets(t *testing.T) {
	for _, each := range []struct{ desired, live, want string }{
		{"a: 1", "a: 1, b: 2", ""},
		{"a: null, status: {b: 1}", "a: 1", ""},
		{"a: {b: 1}", "c: 1", "a.b: (absent) -> 1"},
		{"a: [1, 2]", "a: [1]", "a: [1] -> [1,2]"},
		{"a: [{name: p, v: 1}]", "a: [{name: p, v: 2, w: 1}]", "a[0].v: 2 -> 1"},
		{"a: [{name: p}, {name: q}]", "a: [{name: q}, {name: p}]", `a: ["q","p"] -> ["p","q"]`},
		{"ignored: {a: 1}", "ignored: {a: 2}", ""},
	} {
		got := strings.Join(Lines(Compare(parse(t, each.desired), parse(t, each.live), object.NewPatterns("ignored")), Mask{}), "\n")
		if got != each.want {
			t.Errorf("%s against %s gave %q, not %q", each.desired, each.live, got, each.want)
		}
	}
}

func TestARewriteIsAcceptedOnlyAsTheServerMadeIt(t *testing.T) {
	desired := parse(t, "cpu: 0.5")
	accepted := Accept(Compare(desired, parse(t, "cpu: 500m"), nil), "salt")
	for live, want := range map[string]int{"cpu: 500m": 0, "cpu: 600m": 1, "other: 1": 1} {
		if got := accepted.Remaining(Compare(desired, parse(t, live), nil), "salt"); len(got) != want {
			t.Errorf("%s gave %v", live, got)
		}
	}
}

func TestPlausibleRewrites(t *testing.T) {
	for _, each := range []struct {
		desired, live string
		want          int
	}{
		{"limits: {cpu: 0.5}", "limits: {cpu: 500m}", 1},
		{"spec: {hostNetwork: false, ports: []}", "spec: {}", 2},
		{`version: "1.10"`, `version: "1.1"`, 0},
		{`data: {key: ""}`, "data: {}", 0},
	} {
		if got := Plausible(Compare(parse(t, each.desired), parse(t, each.live), nil)); len(got) != each.want {
			t.Errorf("%s against %s gave %v", each.desired, each.live, got)
		}
	}
}

func TestLinesAreCutAndMasked(t *testing.T) {
	old, next := object.Object{}, object.Object{}
	for i := range MaxLines + 3 {
		old[fmt.Sprintf("k%02d", i)] = "old"
	}
	old["a"], next["a"] = strings.Repeat("x", 500)+"1", strings.Repeat("x", 500)+"2"
	next["b"] = []any{map[string]any{"password": "telltale"}}
	lines := Lines(Diff(old, next), MaskFor(object.Ref{}, nil, []string{"**.password"}))
	for i, want := range map[int]string{0: `xxx2" (471 more characters)`, 1: `[{"password":"(sensitive value)"}]`, MaxLines: "and 5 more paths"} {
		if !strings.HasSuffix(lines[i], want) {
			t.Errorf("line %d is %q, which does not end in %q", i, lines[i], want)
		}
	}
}
