package fields_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/claims"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/fields"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

const pod = "apiVersion: v1, kind: PodTemplate, "

func TestDrift(t *testing.T) {
	rules := ours
	rules.Ignore = object.NewPatterns("spec.size", "list[*].free", "list[1].second")
	for _, each := range []struct{ name, desired, live, want string }{
		{"a changed scalar", "a: 1", "a: 2", "a: 2 -> 1"},
		{"a key that only the live object has", "a: 1", "a: 1, b: 2", ""},
		{"a null", "a: null, status: {b: 1}", "a: 1", ""},
		{"an absent false", "a: false", "b: 1", "a: null -> false"},
		{"an absent empty mapping", "a: {}", "b: 1", "a: null -> {}"},
		{"an empty mapping that others filled", "a: {}", "a: {b: 1}", ""},
		{"a scalar for a mapping", "a: {b: 1}", "a: 1", `a: 1 -> {"b":1}`},
		{"a scalar for a list", "a: [1]", "a: 1", "a: 1 -> [1]"},
		{"an extra unnamed item", "a: [1]", "a: [1, 2]", "a[1]: 2 -> null"},
		{"a changed unnamed item", "a: [1, 2]", "a: [1, 3]", "a[1]: 3 -> 2"},
		{"an extra named item", "a: [{name: p}]", "a: [{name: q}, {name: p}]", `a[0]: {"name":"q"} -> null`},
		{"a missing named item", "a: [{name: p}, {name: q}]", "a: [{name: q}]", `a[0]: null -> {"name":"p"}`},
		{"another order", "a: [{name: p}, {name: q}]", "a: [{name: q}, {name: p}]", `a: ["q","p"] -> ["p","q"]`},
		{"repeated names", "a: [{name: p, v: 1}, {name: p, v: 2}]", "a: [{name: p, v: 1, d: 1}, {name: p, v: 2}]", ""},
		{"a short item before a longer one", "a: [{p: 1}, {p: 1, q: 2}]", "a: [{p: 1, d: 1}, {p: 1, q: 2, d: 1}]", ""},
		{"the server's metadata", "metadata: {finalizers: [a]}", "metadata: {finalizers: [b]}", ""},
		{"a blank label", `metadata: {labels: {a: ""}}`, "metadata: {}", `metadata.labels.a: null -> ""`},
		{"no labels", "metadata: {labels: {}}", "metadata: {}", ""},
		{"a nested status", "spec: {status: 1}", "spec: {status: 2}", "spec.status: 2 -> 1"},
		{"an ignored field of an absent mapping", "spec: {size: 1}", "b: 1", ""},
		{"a key that starts like an ignored one", "spec: {sizes: 1}", "spec: {sizes: 2}", "spec.sizes: 2 -> 1"},
		{"an ignored field of any item", "list: [{name: p, free: 1}]", "list: [{name: p, free: 2}]", ""},
		{"an ignored position is the body's", "list: [{name: p}, {name: q, second: 1}]", "list: [{name: q, second: 2}]", `list[0]: null -> {"name":"p"}`},
		{"an amount", "limits: {memory: 1024Mi}", "limits: {memory: 1Gi}", ""},
		{"another amount", "limits: {memory: 1G}", "limits: {memory: 1Gi}", `limits.memory: "1Gi" -> "1G"`},
		{"a version", `annotations: {target: "1.10"}`, `annotations: {target: "1.1"}`, `annotations.target: "1.1" -> "1.10"`},
		{"a false that the type omits", pod + "template: {spec: {hostPID: false, volumes: []}}", pod + "template: {spec: {}}", ""},
		{"a false that the type keeps", pod + "template: {spec: {hostUsers: false}}", pod + "template: {spec: {}}", "template.spec.hostUsers: null -> false"},
		{
			"a port that is TCP by default", pod + "template: {spec: {containers: [{name: a, ports: [{containerPort: 53}]}]}}",
			pod + "template: {spec: {containers: [{name: a, ports: [{containerPort: 53, protocol: UDP}]}]}}",
			`template.spec.containers[0].ports[0]: null -> {"containerPort":53}`,
		},
	} {
		t.Run(each.name, func(t *testing.T) {
			if got := told(drift(parse(t, each.desired), parse(t, each.live), rules)); got != each.want {
				t.Errorf("got %s, want %s", got, each.want)
			}
		})
	}
}

func TestAnAdditionIsDriftByWhoMadeItAndWhere(t *testing.T) {
	const (
		body = pod + "template: {spec: {containers: [{name: a}]}}, other: [{name: a}]"
		live = pod + "metadata: {labels: {label: x}}, template: {spec: {hostPID: true, containers: [{name: a}, {name: b}]}}, " +
			"other: [{name: a}, {name: b}], key: x, list: [x]"
	)
	places := map[string]string{
		"label": "metadata.labels.label", "key": "key", "list": "list", "item": "other.[b].",
		"pod key": "template.spec.hostPID", "container": "template.spec.containers.[b].",
	}
	for manager, want := range map[string]string{
		"ours":               "container, item, key, label, list, pod key",
		"kubectl-edit":       "container, item, list, pod key",
		"node-fetch":         "container, item, list, pod key",
		"a-stranger":         "container, item, pod key",
		"helm":               "container, item",
		"Terraform":          "",
		"admissionsenforcer": "",
	} {
		var got []string
		for _, name := range slices.Sorted(maps.Keys(places)) {
			object := owned(parse(t, live), by("ours", "other.[a].", "template.spec.containers.[a]."), by(manager, places[name]))
			if len(drift(parse(t, body), object, ours)) > 0 {
				got = append(got, name)
			}
		}
		if strings.Join(got, ", ") != want {
			t.Errorf("%s: drift are %q, not %s", manager, got, want)
		}
	}
}

func TestAManagerIsJudgedByItsName(t *testing.T) {
	managers := fields.Managers{Own: []string{"ours"}, Controllers: []string{"acme/*"}}
	marks := claims.Claims{Holders: []string{"here"}}.Patching("my patch", true)
	for want, names := range map[fields.Class][]string{
		fields.Ours:        {"ours"},
		fields.Predecessor: {"kubectl", "kubectl-client-side-apply", "helm", "terraform-provider-helm_v3.1.2", "kubemux-bundle-gone"},
		fields.Person:      {"kubectl-edit", "kubectl:scale", "kubectl.exe:scale", "node-fetch", "Mozilla", "k9s.exe"},
		fields.Unknown:     {"okhttp", "acme", "controller-of-mine"},
		fields.Peer:        {"kubemux-bundle-here"},
		fields.GitOps:      {"argocd-controller", "helm-controller"},
		fields.Controller: {
			"kube-controller-manager:scale", "eks", "admissionsenforcer", "service-ca-operator", "rancher", "cert-manager-cainjector",
			"pilot-discovery", "Reloader", "acme/a/b", "my patch", "kubectl/part-x", "kubemux-patch-x",
		},
	} {
		for _, name := range names {
			manager, subresource, _ := strings.Cut(name, ":")
			if got := managers.ClassOf(marks, manager, subresource); got != want {
				t.Errorf("%s is of class %d, not %d", name, got, want)
			}
		}
	}
}

func TestADifferenceIsAcceptedOnlyAsItWas(t *testing.T) {
	body := parse(t, "a: 1, b: 1, dropped: 0")
	with := func(live string) []fields.Change {
		return drift(body, owned(parse(t, live), by("ours", "a", "usual")), ours)
	}
	accepted := fields.Accepted{}.With("salt", with("a: 2, b: 1, usual: 1"))
	for _, each := range []struct{ name, live, salt, want string }{
		{"as accepted", "a: 2, b: 1, usual: 1", "salt", ""},
		{"the same value at another path", "a: 2, b: 2", "salt", "b: 2 -> 1"},
		{"a dropped field that came back", "a: 2, b: 1, dropped: 3", "salt", "dropped: 3 -> 0"},
		{"a default with another value", "a: 2, b: 1, usual: 2", "salt", "usual: 2 -> null"},
		{"another salt", "a: 2, b: 1, dropped: 0", "other", "a: 2 -> 1"},
	} {
		left := fields.Where(with(each.live), func(change fields.Change) bool { return !accepted.Has(each.salt, change) })
		if got := told(left); got != each.want {
			t.Errorf("%s: got %s, want %s", each.name, got, each.want)
		}
	}
}

func TestDiff(t *testing.T) {
	for _, each := range []struct{ name, old, current, want string }{
		{"equal bodies", "a: [1, {b: 2}]", "a: [1, {b: 2}]", ""},
		{"both sides count", "b: 1", "a: 1", "a: null -> 1; b: 1 -> null"},
		{"status counts", "status: 1", "status: 2", "status: 1 -> 2"},
		{"a mapping added near the top", "a: {}", "a: {b: {c: 1}}", "a.b.c: null -> 1"},
		{"a mapping removed near the top", "a: {b: {c: 1}}", "a: {}", "a.b.c: 1 -> null"},
		{"a mapping added deep down", "a: {b: {}}", "a: {b: {c: {d: 1}}}", `a.b.c: null -> {"d":1}`},
		{"a longer list", "a: [1]", "a: [1, 2]", "a[1]: null -> 2"},
		{"a shorter list", "a: [1, 2]", "a: [1]", "a[1]: 2 -> null"},
		{"an inserted named item", "a: [{name: q}]", "a: [{name: p}, {name: q}]", `a[0]: null -> {"name":"p"}`},
		{"a removed named item", "a: [{name: p}, {name: q}]", "a: [{name: q}]", `a[0]: {"name":"p"} -> null`},
		{"another order", "a: [{name: p}, {name: q}]", "a: [{name: q}, {name: p}]", `a: ["p","q"] -> ["q","p"]`},
		{"a repeated flag", "a: [-x, 1, -x, 2]", "a: [-x, 2]", `a[1]: 1 -> null; a[2]: "-x" -> null`},
	} {
		if got := told(fields.Diff(parse(t, each.old), parse(t, each.current))); got != each.want {
			t.Errorf("%s: got %s, want %s", each.name, got, each.want)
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
		var got []string
		for _, field := range fields.MaybeImmutable(parse(t, each.old), []fields.Change{{Path: object.Keys(strings.Split(each.changed, ".")...)}}) {
			text := field.Path.String()
			if field.Replaceable {
				text += ", replaceable"
			}
			got = append(got, text)
		}
		if !slices.Equal(got, each.want) {
			t.Errorf("%s: got %q, want %q", each.name, got, each.want)
		}
	}
}
