package fields_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/describe"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/fields"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// generator makes small values of every shape, so that they often collide.
type generator struct{ *rand.Rand }

func seeded(seed uint64) generator { return generator{rand.New(rand.NewPCG(seed, 0))} }

func (g generator) value(depth int) any {
	switch shape := g.IntN(6); {
	case depth == 0 || shape < 2:
		return []any{"a", "b", "", int64(0), int64(1), true, false}[g.IntN(7)]
	case shape < 4:
		return g.mapping(depth)
	default:
		items := make([]any, g.IntN(4))
		names := g.Perm(5)
		for i := range items {
			items[i] = g.value(depth - 1)
			if shape == 4 {
				item := g.mapping(depth)
				item["name"] = fmt.Sprint("n", names[i])
				items[i] = item
			}
		}
		return items
	}
}

func (g generator) mapping(depth int) map[string]any {
	mapping := map[string]any{}
	for range g.IntN(4) {
		mapping[fmt.Sprint("k", g.IntN(4))] = g.value(depth - 1)
	}
	return mapping
}

// edited changes, removes, adds and moves a few parts of a value.
func (g generator) edited(value any) any {
	switch value := value.(type) {
	case map[string]any:
		mapping := g.mapping(g.IntN(2) + 1)
		for _, key := range slices.Sorted(maps.Keys(value)) {
			if key == "name" {
				mapping[key] = value[key]
			} else if g.IntN(6) > 0 {
				mapping[key] = g.edited(value[key])
			}
		}
		return mapping
	case []any:
		items := []any{}
		for _, item := range value {
			if g.IntN(6) > 0 {
				items = slices.Insert(items, max(len(items)-g.IntN(5)/4, 0), g.edited(item))
			}
		}
		return items
	}
	if g.IntN(4) == 0 {
		return g.value(1)
	}
	return value
}

func TestAMergeOnceAppliedPairsWithNoDifference(t *testing.T) {
	for seed := range uint64(5000) {
		g := seeded(seed)
		last := object.Object{"spec": g.mapping(4)}
		desired := object.Object{"spec": g.edited(last["spec"])}
		// Nobody owns any of it, or one manager each key.
		live := object.Object{"spec": g.edited(last["spec"])}
		if manager := by([]string{"", "ours", "kubectl-edit", "eks"}[seed%4]); manager.manager != "" {
			for key, value := range last.Map("spec") {
				// An apply that fills an empty mapping would change its claim, which this merge leaves as it is.
				if !object.IsEmpty(value) {
					manager.paths = append(manager.paths, "spec."+key)
				}
			}
			owned(live, manager)
		}
		versions := object.Text([]any{last, desired, live})

		merged := fields.Pair(last, desired, live, ours).Merge(removesAll).Object
		if left := told(drift(desired, merged, ours)); left != "" {
			t.Fatalf("seed %d: %s\nmerge to %s, which differs: %s", seed, versions, object.JSON(merged["spec"]), left)
		}
		if object.Text([]any{last, desired, live}) != versions {
			t.Fatalf("seed %d: the merge has changed its input", seed)
		}
		if isEmpty := len(fields.Diff(last, desired)) == 0; isEmpty != object.Equal(last, desired) {
			t.Fatalf("seed %d: the diff of %s is empty: %v", seed, versions, isEmpty)
		}
	}
}

func TestNoMaskedValueIsInAnyOutputHoweverTheListsMove(t *testing.T) {
	for seed := range uint64(2000) {
		g := seeded(seed)
		// Each list has some plain items around its secret, which is at a masked position only in the first version.
		version := func(suffix string) (object.Object, object.Patterns) {
			var env, args []any
			for _, i := range g.Perm(4)[g.IntN(4):] {
				env = append(env, map[string]any{"name": fmt.Sprint("V", i), "value": fmt.Sprint(g.IntN(2))})
				args = append(args, fmt.Sprint("-", i))
			}
			inEnv, inArgs := g.IntN(len(env)+1), g.IntN(len(args)+1)
			env = slices.Insert(env, inEnv, any(map[string]any{"name": "LICENCE", "value": "telltale" + suffix}))
			env = append(env, map[string]any{"name": "DB_PASSWORD", "value": "telltale-by-name" + suffix})
			args = slices.Insert(args, inArgs, any("telltale-argument"))
			return object.Object{"env": env, "args": args}, object.NewPatterns(fmt.Sprintf("env[%d].value", inEnv), fmt.Sprintf("args[%d]", inArgs))
		}
		masked, sensitive := version("")
		moved, _ := version(strings.Repeat("-rotated", g.IntN(2)))
		mask := fields.Mask{Sensitive: sensitive}
		for output, text := range map[string]any{
			"an edit":        describe.Lines(mask.Show(fields.Diff(masked, moved), masked, moved)),
			"its undoing":    describe.Lines(mask.Show(fields.Diff(moved, masked), moved, masked)),
			"drift":          describe.Lines(mask.Show(drift(masked, moved, ours), moved, masked)),
			"the new object": mask.Following(moved, masked).Redact(moved),
		} {
			if strings.Contains(object.Text(text), "telltale") {
				t.Fatalf("seed %d: %s reads %s", seed, output, object.Text(text))
			}
		}
	}
}

// longLists give a body of some length, and its live object after a reversal, with the server's defaults.
var longLists = map[string]func(i int) (written, stored any, claim string){
	"keyed, with a default key": func(i int) (any, any, string) {
		return map[string]any{"port": int64(i + 1)}, map[string]any{"port": int64(i + 1), "protocol": "TCP"}, fmt.Sprintf(`k:{"port":%d,"protocol":"TCP"}`, i+1)
	},
	"named": func(i int) (any, any, string) {
		return map[string]any{"name": fmt.Sprint(i), "v": "new"}, map[string]any{"name": fmt.Sprint(i), "v": "old"}, ""
	},
	"unnamed, with a default": func(i int) (any, any, string) {
		return map[string]any{"key": fmt.Sprint(i)}, map[string]any{"key": fmt.Sprint(i), "usual": true}, ""
	},
	"unnamed, and all edited": func(i int) (any, any, string) {
		return map[string]any{"keys": []any{fmt.Sprint(i)}}, map[string]any{"keys": []any{fmt.Sprint("old", i)}}, ""
	},
	"scalars": func(i int) (any, any, string) { return fmt.Sprint(i), fmt.Sprint(i), "" },
}

// This test is not parallel, since it counts the allocations of the whole process. Each comparison of two items allocates.
func TestCostIsLinearInTheLengthOfAList(t *testing.T) {
	for name, item := range longLists {
		cost := func(length int) uint64 {
			written, stored := make([]any, length), make([]any, length)
			claims := map[string]any{}
			for i := range length {
				var claim string
				written[i], stored[length-1-i], claim = item(i)
				if claim != "" {
					claims[claim] = map[string]any{".": map[string]any{}, "f:port": map[string]any{}}
				}
			}
			body, live := object.Object{"a": written}, owned(object.Object{"a": stored}, by("ours", "a"))
			live.Maps("metadata", "managedFields")[0].Set(claims, "fieldsV1", "f:a")

			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			intent := fields.Pair(live.Sendable(), body, live, ours).Merge(removesAll)
			intent.Correction(live)
			fields.Accepted{}.With("salt", drift(body, live, ours))
			fields.Carry(live, body, live)
			fields.Mask{Sensitive: object.NewPatterns("a[1]")}.Show(fields.Diff(live, body), live, body)
			runtime.ReadMemStats(&after)
			return after.TotalAlloc - before.TotalAlloc
		}
		if small, large := cost(500), cost(5000); large > 15*small {
			t.Errorf("%s: ten times the items take %d bytes in place of %d", name, large, small)
		}
	}
}
