package fields

import (
	"slices"
	"strings"
	"testing"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

func describe(changes []Change) string { return strings.Join(Lines(changes, Mask{}), "; ") }

func TestCompare(t *testing.T) {
	for _, each := range []struct{ name, desired, live, want string }{
		{"a changed scalar", "a: 1", "a: 2", "a: 2 -> 1"},
		{"a changed type", "a: 1", `a: "1"`, `a: "1" -> 1`},
		{"an absent false", "a: false", "b: 1", "a: (absent) -> false"},
		{"an absent empty mapping", "a: {}", "b: 1", "a: (absent) -> {}"},
		{"an empty mapping that others filled", "a: {}", "a: {b: 1}", ""},
		{"a scalar for a mapping", "a: {b: 1}", "a: 1", `a: 1 -> {"b":1}`},
		{"a scalar for a list", "a: [1]", "a: 1", "a: 1 -> [1]"},
		{"an extra unnamed item", "a: [1]", "a: [1, 2]", "a: [1,2] -> [1]"},
		{"a changed unnamed item", "a: [1, 2]", "a: [1, 3]", "a[1]: 3 -> 2"},
		{"an extra named item", "a: [{name: p}]", "a: [{name: q}, {name: p}]", `a: ["q","p"] -> ["p"]`},
		{"a missing named item", "a: [{name: p}, {name: q}]", "a: [{name: q}]", `a[0]: (absent) -> {"name":"p"}`},
		{"repeated names", "a: [{name: p, v: 1}, {name: p, v: 2}]", "a: [{name: p, v: 1}, {name: p, v: 2}]", ""},
		{"the server's metadata", "metadata: {uid: a, finalizers: [a], resourceVersion: a}", "metadata: {uid: b}", ""},
		{"a label", "metadata: {labels: {a: b}}", "metadata: {}", `metadata.labels.a: (absent) -> "b"`},
		{"a nested status", "spec: {status: 1}", "spec: {status: 2}", "spec.status: 2 -> 1"},
		{"an ignored field of an absent mapping", "spec: {size: 1}", "b: 1", ""},
		{"a key that starts like an ignored one", "spec: {sizes: 1}", "spec: {sizes: 2}", "spec.sizes: 2 -> 1"},
	} {
		t.Run(each.name, func(t *testing.T) {
			got := describe(Compare(parse(t, each.desired), parse(t, each.live), object.NewPatterns("spec.size")))
			if got != each.want {
				t.Errorf("got %q, want %q", got, each.want)
			}
		})
	}
}

func TestDiff(t *testing.T) {
	for _, each := range []struct{ name, old, current, want string }{
		{"equal bodies", "a: [1, {b: 2}]", "a: [1, {b: 2}]", ""},
		{"both sides count", "b: 1", "a: 1", "a: (absent) -> 1; b: 1 -> (absent)"},
		{"status counts", "status: 1", "status: 2", "status: 1 -> 2"},
		{"a mapping added near the top", "a: {}", "a: {b: {c: 1}}", "a.b.c: (absent) -> 1"},
		{"a mapping removed near the top", "a: {b: {c: 1}}", "a: {}", "a.b.c: 1 -> (absent)"},
		{"a mapping added deep down", "a: {b: {}}", "a: {b: {c: {d: 1}}}", `a.b.c: (absent) -> {"d":1}`},
		{"a longer list", "a: [1]", "a: [1, 2]", "a[1]: (absent) -> 2"},
		{"a shorter list", "a: [1, 2]", "a: [1]", "a[1]: 2 -> (absent)"},
		{"an inserted named item", "a: [{name: q}]", "a: [{name: p}, {name: q}]", `a[0].name: (absent) -> "p"`},
		{"a removed named item", "a: [{name: p}, {name: q}]", "a: [{name: q}]", `a[0]: {"name":"p"} -> (absent)`},
		{"another order", "a: [{name: p}, {name: q}]", "a: [{name: q}, {name: p}]", `a: ["p","q"] -> ["q","p"]`},
	} {
		t.Run(each.name, func(t *testing.T) {
			if got := describe(Diff(parse(t, each.old), parse(t, each.current))); got != each.want {
				t.Errorf("got %q, want %q", got, each.want)
			}
		})
	}
}

func TestRewritesHoldForOnePathAndOneSalt(t *testing.T) {
	accepted := Accept(Compare(parse(t, "a: 1, dropped: 0"), parse(t, "a: 2"), nil), "salt")
	for _, each := range []struct{ name, live, salt, want string }{
		{"as accepted", "a: 2, b: 1", "salt", ""},
		{"the same value at another path", "a: 2, b: 2", "salt", "b: 2 -> 1"},
		{"a dropped field that came back", "a: 2, b: 1, dropped: 3", "salt", "dropped: 3 -> 0"},
		{"another salt", "a: 2, b: 1, dropped: 0", "other", "a: 2 -> 1"},
	} {
		t.Run(each.name, func(t *testing.T) {
			changes := Compare(parse(t, "a: 1, b: 1, dropped: 0"), parse(t, each.live), nil)
			if got := describe(accepted.Remaining(changes, each.salt)); got != each.want {
				t.Errorf("got %q, want %q", got, each.want)
			}
		})
	}
}

func TestEquivalent(t *testing.T) {
	for _, each := range []struct {
		desired, live string
		want          bool
	}{
		{"port: 80", `port: "80"`, true},
		{"a: {b: {c: 0}}", "a: {}", true},
		{"a: {b: {c: 1}}", "a: {}", false},
		{"limits: {memory: 1024Mi}", "limits: {memory: 1Gi}", true},
		{"limits: {memory: 1G}", "limits: {memory: 1Gi}", false},
		{`matchLabels: {a: ""}`, "matchLabels: {}", false},
		{`annotations: {target: "1.10"}`, `annotations: {target: "1.1"}`, false},
		{"volumes: [a, b]", "volumes: [a, c, b]", true},
		{"volumes: [a, b]", "volumes: [b, a]", false},
		{"args: [a, b]", "args: [a, c, b]", false},
	} {
		got := Equivalent(nil, map[string]any(parse(t, each.desired)), map[string]any(parse(t, each.live)))
		if got != each.want {
			t.Errorf("%s against %s gave %v", each.desired, each.live, got)
		}
	}
}

func TestMaybeImmutable(t *testing.T) {
	for _, each := range []struct {
		name, old, changed string
		want               []string
	}{
		{"a plain ConfigMap", "kind: ConfigMap", "data.a", nil},
		{"an immutable ConfigMap", "kind: ConfigMap, immutable: true", "data.a", []string{"data, replaceable"}},
		{"a claim holds data", "kind: PersistentVolumeClaim", "spec.volumeName", []string{"spec"}},
		{"a change above the field", "apiVersion: apps/v1, kind: Deployment", "spec", []string{"spec.selector"}},
		{"a change beside the field", "apiVersion: apps/v1, kind: Deployment", "spec.replicas", nil},
		{"another group's kind", "apiVersion: example.com/v1, kind: Job", "spec.template", nil},
	} {
		t.Run(each.name, func(t *testing.T) {
			changes := []Change{{Path: object.Keys(strings.Split(each.changed, ".")...)}}
			var got []string
			for _, field := range MaybeImmutable(parse(t, each.old), changes) {
				text := field.Path.String()
				if field.Replaceable {
					text += ", replaceable"
				}
				got = append(got, text)
			}
			if !slices.Equal(got, each.want) {
				t.Errorf("got %q, want %q", got, each.want)
			}
		})
	}
}
