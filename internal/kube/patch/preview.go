package patch

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/describe"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/fields"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/notice"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// Preview returns what a patch writes, from its document alone, as far as a mask lets it be shown. With an earlier patch,
// which may be nil, it returns what differs from that.
func (s Spec) Preview(earlier *Spec, mask fields.Mask) []fields.Change {
	mask.Sensitive = atAnyPosition(mask.Sensitive)
	// Without an earlier patch, the comparison is with an empty one.
	earlier = cmp.Or(earlier, &Spec{Type: JSON})
	// A value that either patch hides is hidden in both.
	known := notice.NewSecrets(slices.Concat(s.secrets(mask), earlier.secrets(mask)))
	mask.Known = func() *notice.Secrets { return known }
	current := s.settings(mask)
	changes := s.differences(earlier.settings(mask), current)
	if len(changes) == 0 && earlier.digest() != s.digest() {
		// The same settings may do something else in another order or language.
		return s.differences(nil, current)
	}
	return changes
}

func (s Spec) differences(old, current []setting) []fields.Change {
	oldAt, stays := map[string]fields.Change{}, map[string]bool{}
	for _, each := range old {
		oldAt[each.id] = each.Change
	}
	var changes []fields.Change
	for _, each := range current {
		stays[each.id] = true
		was, found := oldAt[each.id]
		if found && object.Equal(was.New, each.New) {
			continue
		}
		if found && each.Shown.New != notice.Hidden {
			each.Shown = &fields.Shown{Old: was.Shown.New, New: each.Shown.New}
		}
		if found && was.Shown.New == notice.Hidden && each.New != nil {
			// It is the successor of a masked value.
			each.Shown = &fields.Shown{Old: notice.Hidden, New: notice.Hidden}
		}
		changes = append(changes, each.Change)
	}
	for _, each := range old {
		if !stays[each.id] {
			words := fmt.Sprintf("%s: leaves the patch (destroy_behavior = %q)", each.Path, s.Behavior)
			changes = append(changes, fields.Change{Path: each.Path, Words: words, Security: each.Security})
		}
	}
	return changes
}

// setting is one field of a patch, or one operation.
type setting struct {
	fields.Change
	// id is the same for the same setting in another version of the patch.
	id string
}

func (s Spec) settings(mask fields.Mask) []setting {
	if s.Type == JSON {
		return s.operationSettings(mask)
	}
	body := s.named(s.body())
	redacted := mask.Redact(body)
	var changes []fields.Change
	// An item's position in the patch says nothing of the object, so it goes by its name.
	var byName []object.Path
	var walk func(path, shown object.Path, value any)
	walk = func(path, shown object.Path, value any) {
		mapping, _ := value.(map[string]any)
		items, _ := value.([]any)
		switch {
		case len(mapping) > 0:
			for _, key := range slices.Sorted(maps.Keys(mapping)) {
				if key != "name" || len(path) == 0 || !path[len(path)-1].InList || len(mapping) == 1 {
					walk(path.Key(key), shown.Key(key), mapping[key])
				}
			}
		case s.Type != Merge && hasShownNames(items, redacted, path, mask.Known()):
			for i, item := range items {
				named, _ := item.(map[string]any)
				step := object.Step{Key: "name=" + strconv.Quote(object.Text(named["name"])), InList: true}
				walk(path.Index(i), append(slices.Clip(shown), step), item)
			}
		case len(path) > 0:
			changes = append(changes, fields.Change{Path: path, New: value})
			byName = append(byName, shown)
		}
	}
	walk(nil, nil, map[string]any(s.body()))
	var all []setting
	for i, change := range mask.Show(changes, nil, body) {
		change.Path = byName[i]
		change.Shown.Old = describe.Unread
		all = append(all, setting{change, change.Path.String()})
	}
	return all
}

// hasShownNames reports whether a list has items, and each has a name that is not masked.
func hasShownNames(items []any, redacted object.Object, path object.Path, secrets *notice.Secrets) bool {
	for i, item := range items {
		mapping, _ := item.(map[string]any)
		name := object.Object(mapping).String("name")
		shown, _ := redacted.At(path.Index(i).Key("name"))
		if name == "" || shown != name || secrets.ScrubValue(name) != name {
			return false
		}
	}
	return len(items) > 0
}

// operationSettings has one for each operation that writes.
func (s Spec) operationSettings(mask fields.Mask) []setting {
	operations, _ := s.operations() // Check has read them.
	var all []setting
	for _, op := range operations {
		if op.Op == "test" {
			continue
		}
		change := mask.Show([]fields.Change{{Path: pointer(op.Path), New: op.Value}}, nil, s.objectWith(op))[0]
		change.Path = withPositions(change.Path)
		inList := change.Path[len(change.Path)-1].InList
		if !inList || op.Op != "add" {
			change.Shown.Old = describe.Unread
		}
		if needsNeighbour(change) && !mask.Public.Cover(change.Path) {
			change.Shown.New = notice.Hidden
		}
		if op.Op == "move" || op.Op == "copy" {
			change.Words = fmt.Sprintf("%s: %s from %s", change.Path, op.Op, withPositions(pointer(op.From)))
		}
		// Several operations may have one path.
		all = append(all, setting{change, string(object.JSON(op))})
	}
	return all
}

// needsNeighbour reports whether only the live object tells if a value is secret: by a variable's name, or the flag before an argument.
func needsNeighbour(change fields.Change) bool {
	switch change.New.(type) {
	case nil, bool, map[string]any, []any:
		return false
	}
	last := change.Path[len(change.Path)-1]
	return last.Key == "value" || last.InList && !strings.HasPrefix(object.Text(change.New), "--")
}

// objectWith returns an object that has only the value of an operation.
func (s Spec) objectWith(op operation) object.Object {
	o := object.Object{}
	var keys []string
	for _, step := range pointer(op.Path) {
		keys = append(keys, step.Key)
	}
	o.Set(object.CopyValue(op.Value), keys...)
	return s.named(o)
}

// named gives a body the target's kind, which a mask goes by.
func (s Spec) named(body object.Object) object.Object {
	if body == nil {
		body = object.Object{}
	}
	body["apiVersion"], body["kind"] = s.Target.APIVersion, s.Target.Kind
	return body
}

// secrets returns the values that a mask hides in the patch.
func (s Spec) secrets(mask fields.Mask) []string {
	if s.Type != JSON {
		return mask.Secrets(s.named(s.body()))
	}
	operations, _ := s.operations() // Check has read them.
	var all []string
	for _, op := range operations {
		all = append(all, mask.Secrets(s.objectWith(op))...)
	}
	return all
}

func withPositions(path object.Path) object.Path {
	path = slices.Clone(path)
	for i, step := range path {
		path[i].InList = step.Key == "-" || isPosition(step.Key)
	}
	return path
}

func isPosition(key string) bool { return key != "" && strings.Trim(key, "0123456789") == "" }

// atAnyPosition widens paths in the live object to every item, since a patch has its items at other positions.
func atAnyPosition(patterns object.Patterns) object.Patterns {
	widened := make(object.Patterns, len(patterns))
	for i, pattern := range patterns {
		keys := strings.Split(pattern, ".")
		for j, key := range keys {
			if isPosition(key) {
				keys[j] = "*"
			}
		}
		widened[i] = strings.Join(keys, ".")
	}
	return widened
}
