package fields_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/fields"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/yaml"
)

// parse reads the entries of a YAML flow mapping. The kind is a custom one unless they name another.
func parse(t testing.TB, entries string) object.Object {
	t.Helper()
	if entries == "" {
		return nil
	}
	if !strings.Contains(entries, "kind:") {
		entries = "kind: A, " + entries
	}
	all, err := yaml.ParseAll("{" + entries + "}")
	if err != nil {
		t.Fatal(err)
	}
	return all[0].Object
}

// claim is one entry of managedFields. Each path is keys joined by dots, in which [n] is the item of that name, and a last dot the value itself too.
type claim struct {
	manager string
	paths   []string
}

func by(manager string, paths ...string) claim { return claim{manager, paths} }

// owned gives an object its managers. Ours has applied, and the others have updated.
func owned(live object.Object, claims ...claim) object.Object {
	var entries []any
	for _, c := range claims {
		tree := object.Object{}
		for _, path := range c.paths {
			var keys []string
			for step := range strings.SplitSeq(path, ".") {
				switch name, isItem := strings.CutPrefix(step, "["); {
				case isItem:
					keys = append(keys, `k:{"name":"`+strings.TrimSuffix(name, "]")+`"}`)
				case step == "":
					keys = append(keys, ".")
				default:
					keys = append(keys, "f:"+step)
				}
			}
			tree.Set(map[string]any{}, keys...)
		}
		operation := "Update"
		if c.manager == "ours" {
			operation = "Apply"
		}
		entries = append(entries, map[string]any{"manager": c.manager, "operation": operation, "fieldsV1": map[string]any(tree)})
	}
	if entries != nil {
		live.Set(entries, "metadata", "managedFields")
	}
	return live
}

var ours = fields.Rules{Managers: fields.Managers{Own: []string{"ours"}}}

// removesAll is the write of a plan that has shown all drift.
var removesAll = fields.Write{ServerSide: true, Removes: func(fields.Change) bool { return true }}

func drift(body, live object.Object, rules fields.Rules) []fields.Change {
	return fields.Where(fields.Pair(body, body, live, rules).Drift(), func(change fields.Change) bool {
		return change.Kind != fields.Tolerated && change.Kind != fields.Respelt
	})
}

func told(changes []fields.Change) string {
	var lines []string
	for _, change := range changes {
		lines = append(lines, fmt.Sprintf("%s: %s -> %s", change.Path, object.JSON(change.Old), object.JSON(change.New)))
	}
	return strings.Join(lines, "; ")
}
