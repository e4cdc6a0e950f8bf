package fields_test

import (
	"cmp"
	"fmt"
	"testing"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/fields"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

func TestMerge(t *testing.T) {
	for name, each := range map[string]struct {
		last, desired, live string
		claims              []claim
		ignore              string
		// want is the merged a, and sent the one that is applied, if it is not the desired one.
		want, sent    string
		direct, taken bool
	}{
		"a key that has left": {
			last: "{b: 1, c: 1}", desired: "{b: 1}", live: "{b: 1, c: 1, d: 1}", claims: []claim{by("ours", "a.b", "a.c")}, want: "{b: 1, d: 1}",
		},
		"one that Helm set too": {
			last: "{b: 1, c: 1}", desired: "{b: 1}", live: "{b: 1, c: 1}", claims: []claim{by("ours", "a.b", "a.c"), by("helm", "a.c")},
			want: "{b: 1}", direct: true,
		},
		"one that a controller has taken": {
			last: "{b: 1, c: 1}", desired: "{b: 1}", live: "{b: 1, c: 2}", claims: []claim{by("eks", "a.c")}, want: "{b: 1, c: 2}",
		},
		"a mapping goes with its defaults": {
			last: "{b: {c: 1}}", desired: "{e: 1}", live: "{b: {c: 1, d: 1}}", claims: []claim{by("ours", "a.b.c")}, want: "{e: 1}",
		},
		"so does one of a lost write": {
			last: "{e: 1}", desired: "{e: 1}", live: "{b: {c: 1, d: 1}, e: 1}", claims: []claim{by("ours", "a.b.c", "a.e")}, want: "{e: 1}",
		},
		"a controller's value": {
			last: "{b: 1}", desired: "{b: 1}", live: "{b: 2}", claims: []claim{by("eks", "a.b")}, want: "{b: 1}", taken: true,
		},
		"a controller's item keeps its place": {
			last: "[{name: p}]", desired: "[{name: p, v: 1}]", live: "[{name: theirs}, {name: p}]",
			claims: []claim{by("ours", "a.[p]."), by("eks", "a.[theirs].")}, want: "[{name: theirs}, {name: p, v: 1}]",
		},
		"in an atomic list it is sent too": {
			last: "[{k: 1}]", desired: "[{k: 2}]", live: "[{k: 1}, {theirs: 1}]", claims: []claim{by("eks", "a")},
			want: "[{k: 2}, {theirs: 1}]", sent: "[{k: 2}, {theirs: 1}]",
		},
		"its edit of our item there is its value": {
			last: "[{k: 1}]", desired: "[{k: 1}]", live: "[{k: 2}]", claims: []claim{by("eks", "a")}, want: "[{k: 1}]", taken: true,
		},
		"an ignored value is sent as it is live": {
			last: "{b: 1, c: 1}", desired: "{b: 1, c: 2}", live: "{b: 5, c: 1}", ignore: "a.b", want: "{b: 5, c: 2}", sent: "{b: 5, c: 2}",
		},
		"until it is edited": {last: "{b: 1}", desired: "{b: 2}", live: "{b: 5}", ignore: "a.b", want: "{b: 2}"},
		"it follows its item": {
			last: "[{name: p, v: 1}]", desired: "[{name: q, v: 1}, {name: p, v: 1}]", live: "[{name: p, v: 5}]", ignore: "a[*].v",
			want: "[{name: q, v: 1}, {name: p, v: 5}]", sent: "[{name: q, v: 1}, {name: p, v: 5}]",
		},
	} {
		t.Run(name, func(t *testing.T) {
			rules := ours
			rules.Ignore = object.NewPatterns(each.ignore)
			live := owned(parse(t, "a: "+each.live), each.claims...)
			intent := fields.Pair(parse(t, "a: "+each.last), parse(t, "a: "+each.desired), live, rules).Merge(removesAll)
			got := object.Text([]any{intent.Object["a"], intent.Body["a"], intent.Direct, len(intent.Taken) > 0})
			want := object.Text([]any{parse(t, "a: "+each.want)["a"], parse(t, "a: "+cmp.Or(each.sent, each.desired))["a"], each.direct, each.taken})
			if got != want {
				t.Errorf("merged, sent, direct and taken are\n%s, not\n%s", got, want)
			}
		})
	}
}

func TestWhatWeAppliedAndStaysIsSpared(t *testing.T) {
	live := owned(parse(t, "a: 1, b: 1"), by("ours", "a", "b"))
	intent := fields.Pair(nil, parse(t, "a: 1"), live, ours).Merge(fields.Write{ServerSide: true, Adopts: true})
	if got := fmt.Sprint(intent.Object["b"], intent.Spared); got != "1 [.b]" {
		t.Errorf("got %s", got)
	}
}

func TestACorrectionPutsBackAnEmptiedCollectionThatTheServerKeeps(t *testing.T) {
	for key, each := range map[string]struct{ last, desired, want string }{
		"securityContext": {"{runAsUser: 1}", "{}", "{}"},
		"labels":          {"{app: shop}", "{}", "null"},
		"tolerations":     {"[{key: spot}]", "[]", "null"},
	} {
		with := func(value string) object.Object {
			return parse(t, "apiVersion: v1, kind: Pod, spec: {"+key+": "+value+"}")
		}
		intent := fields.Pair(with(each.last), with(each.desired), with(each.last), ours).Merge(removesAll)
		result := parse(t, "apiVersion: v1, kind: Pod, spec: {}")
		if got := object.Text(intent.Correction(result).Field("spec", key)); got != each.want {
			t.Errorf("%s is %s, not %s", key, got, each.want)
		}
	}
}

func TestCarryBringsOnlyTheEditOver(t *testing.T) {
	for name, each := range map[string]struct{ last, desired, live, want string }{
		"foreign keys stay":      {"a: {b: 1, c: 1}", "a: {b: 2}", "a: {b: 1, c: 1, d: 1}", "a: {b: 2, d: 1}"},
		"unchanged is untouched": {"a: 1, b: 1", "a: 1, b: 2", "a: 5, b: 1", "a: 5, b: 2"},
		"the last label goes":    {"labels: {a: b}", "other: 1", "labels: {a: b, c: d}", "labels: {c: d}, other: 1"},
		"the last data key goes": {"data: {a: b}", "other: 1", "data: {a: b, c: d}", "data: {c: d}, other: 1"},
		"a command is one value": {"a: [x]", "a: [z]", "a: [x, w]", "a: [z]"},
		"named items keep their unmodelled fields": {
			"a: [{name: p}, {name: q, v: 1}]", "a: [{name: q, v: 2}]", "a: [{name: p}, {name: q, v: 1, w: 1}, {name: r}]", "a: [{name: q, v: 2, w: 1}, {name: r}]",
		},
		"unnamed items do too": {"a: [{v: 1}, {v: 2}]", "a: [{v: 2}]", "a: [{v: 1, w: 1}, {v: 2, w: 2}]", "a: [{v: 2, w: 2}]"},
	} {
		got := fields.Carry(parse(t, each.last), parse(t, each.desired), parse(t, each.live))
		if want := parse(t, each.want); !object.Equal(got, want) {
			t.Errorf("%s: got %s, not %s", name, object.JSON(got), object.JSON(want))
		}
	}
}
