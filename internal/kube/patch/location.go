package patch

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/fields"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// Step is a key of a mapping, or an item of a list.
type Step struct {
	Key string `json:"key,omitempty"`
	// Item holds the fields that identify an item, such as its name. It is nil for a key.
	Item any `json:"item,omitempty"`
	// ByValue says that the list has no keys, so that Item is the whole item.
	ByValue bool `json:"by_value,omitempty"`
	// Index is where the item was, and where it goes if the list lacks it.
	Index int `json:"index,omitempty"`
}

// stepTo returns the step to an item. It has no Item if the list has keys, and the item lacks them.
func stepTo(list fields.List, item any, index int) Step {
	step := Step{Item: list.Identity(item), ByValue: len(list.Keys) == 0, Index: index}
	if !step.ByValue && object.IsEmpty(step.Item) {
		step.Item = nil
	}
	return step
}

// stepsTo returns a step for each item. It reports false if one lacks its keys, or shares them.
func stepsTo(list fields.List, items []any) ([]Step, bool) {
	steps := make([]Step, len(items))
	seen := make(map[string]bool, len(items))
	for i, item := range items {
		steps[i] = stepTo(list, item, i)
		if steps[i].Item == nil || seen[steps[i].id()] {
			return nil, false
		}
		seen[steps[i].id()] = true
	}
	return steps, true
}

func (s Step) id() string { return strconv.Quote(s.Key) + string(object.JSON(s.Item)) }

// find returns the position of the item, or -1. Items seldom move far, so it looks outwards from where it was.
func (s Step) find(items []any) int {
	matches := func(i int) bool {
		return i >= 0 && i < len(items) && (object.Equal(s.Item, items[i]) || !s.ByValue && within(s.Item, items[i]))
	}
	start := min(s.Index, len(items))
	for distance := range len(items) + 1 {
		if matches(start + distance) {
			return start + distance
		}
		if matches(start - distance) {
			return start - distance
		}
	}
	return -1
}

// child returns the value one step beneath another, or nil.
func (s Step) child(value any) any {
	if s.Item == nil {
		mapping, _ := value.(map[string]any)
		return mapping[s.Key]
	}
	items, _ := value.([]any)
	if i := s.find(items); i >= 0 {
		return items[i]
	}
	return nil
}

// Location finds a value within an object, wherever the items on its way have moved. Unlike a node of
// package fields, it outlasts the object that it was found in: an undo record stores it.
type Location []Step

func (l Location) with(step Step) Location { return append(slices.Clip(l), step) }

// id is the same for two locations of one value.
func (l Location) id() string {
	var id strings.Builder
	for _, step := range l {
		id.WriteString(step.id())
	}
	return id.String()
}

// under reports whether the location is the given one or lies beneath it.
func (l Location) under(parent Location) bool {
	same := func(a, b Step) bool { return a.Key == b.Key && object.Equal(a.Item, b.Item) }
	return len(l) >= len(parent) && slices.EqualFunc(l[:len(parent)], parent, same)
}

func (l Location) last() Step { return l[len(l)-1] }

// in returns the value at the location, or nil.
func (l Location) in(o object.Object) any { return l.beneath(map[string]any(o)) }

func (l Location) beneath(value any) any {
	for _, step := range l {
		value = step.child(value)
	}
	return value
}

// path returns the location with the positions that its items have in an object.
func (l Location) path(o object.Object) object.Path {
	var path object.Path
	for depth, step := range l {
		if step.Item == nil {
			path = path.Key(step.Key)
			continue
		}
		items, _ := l[:depth].in(o).([]any)
		i := step.find(items)
		if i < 0 {
			i = step.Index
		}
		path = path.Index(i)
	}
	return path
}

// layout returns how the server sees the location, and its name in managedFields.
func (l Location) layout(root fields.Layout, o object.Object) (at fields.Layout, managed fieldpath.Path) {
	at = root
	var value any = map[string]any(o)
	for _, step := range l {
		value = step.child(value)
		if step.Item == nil {
			at = at.Key(step.Key)
			managed = append(managed, fieldpath.FieldNameElement(step.Key))
			continue
		}
		// The live item also has the keys that are left to their defaults.
		item := cmp.Or(value, step.Item)
		list := at.List()
		at = list.Item(item)
		managed = append(managed, list.Step(item))
	}
	return at, managed
}

func (l Location) owners(root fields.Layout, o object.Object) fields.Owners {
	at, _ := l.layout(root, o)
	return at.Owners
}

// ownedWhole returns the location, or that of the value around it which the server owns in one piece.
func (l Location) ownedWhole(root fields.Layout, o object.Object) Location {
	for depth := 1; depth < len(l); depth++ {
		around := l[:depth]
		at, _ := around.layout(root, o)
		isAtomicList := l[depth].Item != nil && !at.List().Merges
		isAtomicMap := l[depth].Item == nil && !fields.IsZero(around.in(o)) && at.IsAtomic(around.path(o), true)
		if isAtomicList || isAtomicMap {
			return around
		}
	}
	return l
}

// hasItsItems reports whether the object holds every list item on the way to the location.
func (l Location) hasItsItems(o object.Object) bool {
	for depth, step := range l[:len(l)-1] {
		if step.Item != nil && l[:depth+1].in(o) == nil {
			return false
		}
	}
	return true
}

// set stores a copy of a value, and makes what leads to it. Nil removes the value.
func (l Location) set(o object.Object, value any) {
	if value != nil || l.in(o) != nil {
		l.put(map[string]any(o), object.CopyValue(value))
	}
}

func (l Location) put(parent, value any) any {
	if len(l) == 0 {
		return value
	}
	step, rest := l[0], l[1:]
	if step.Item == nil {
		mapping, _ := parent.(map[string]any)
		if mapping == nil {
			mapping = map[string]any{}
		}
		mapping[step.Key] = rest.put(mapping[step.Key], value)
		if mapping[step.Key] == nil {
			delete(mapping, step.Key)
		}
		return mapping
	}
	items, _ := parent.([]any)
	i := step.find(items)
	if i < 0 {
		i = min(step.Index, len(items))
		items = slices.Insert(items, i, object.CopyValue(step.Item))
	}
	items[i] = rest.put(items[i], value)
	if items[i] == nil {
		return slices.Delete(items, i, i+1)
	}
	return items
}

// within reports whether a value holds nothing that another lacks.
func within(part, whole any) bool {
	switch part := part.(type) {
	case map[string]any:
		mapping, _ := whole.(map[string]any)
		for key, value := range part {
			if !within(value, mapping[key]) {
				return false
			}
		}
		return true
	case []any:
		items, _ := whole.([]any)
		return !slices.ContainsFunc(part, func(value any) bool {
			return !slices.ContainsFunc(items, func(item any) bool { return within(value, item) })
		})
	}
	return part == whole
}
