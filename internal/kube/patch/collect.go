package patch

import (
	"fmt"
	"maps"
	"slices"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/fields"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// collector gathers the fields of a patch.
type collector struct {
	// base is the object that the patch is evaluated on.
	base  object.Object
	found []Field
	// positions holds the place of each location in found.
	positions map[string]int
	// wholeLists says that a list in a document replaces the live one.
	wholeLists bool
	// keyless is a list that merges by keys, and whose items in a document do not have one each.
	keyless error
}

func newCollector(base object.Object) *collector {
	return &collector{base: base, positions: map[string]int{}}
}

func (c *collector) add(field Field) {
	i, known := c.positions[field.At.id()]
	switch {
	case !known:
		c.positions[field.At.id()] = len(c.found)
		c.found = append(c.found, field)
	case !field.Edited:
		// Another part of the patch sets the whole list.
		c.found[i].Edited = false
	}
}

// document adds the fields that a part of a document names.
func (c *collector) document(at Location, layout fields.Layout, value any) {
	switch value := value.(type) {
	case map[string]any:
		if len(value) == 0 && len(at) > 0 {
			c.add(Field{At: at, Value: value, Bare: true})
		}
		for _, key := range slices.Sorted(maps.Keys(value)) {
			c.document(at.with(Step{Key: key}), layout.Key(key), value[key])
		}
	case []any:
		c.documentList(at, layout.List(), value)
	default:
		c.add(Field{At: at, Value: value})
	}
}

func (c *collector) documentList(at Location, list fields.List, items []any) {
	steps, distinct := stepsTo(list, items)
	if list.Merges && !distinct {
		c.keyless = fmt.Errorf("the items of %s merge by %q, and one of them lacks that or repeats it. Give each item its own", at.path(nil), list.Keys)
	}
	if !list.Merges || !distinct || c.wholeLists {
		c.add(Field{At: at, Value: object.WithoutNulls(items)})
		return
	}
	live, _ := at.in(c.base).([]any)
	end := len(live)
	for i, position := range list.Match(items, live) {
		steps[i].Index = position
		if position < 0 {
			// A new item goes after the live ones.
			steps[i].Index = end
			end++
		}
		c.documentItem(at.with(steps[i]), list.Item(items[i]), items[i])
	}
}

func (c *collector) documentItem(at Location, layout fields.Layout, item any) {
	step := at.last()
	if step.ByValue || within(item, step.Item) {
		c.add(Field{At: at, Value: step.Item, Bare: true})
		return
	}
	mapping, _ := item.(map[string]any)
	keys, _ := step.Item.(map[string]any)
	rest := maps.Clone(mapping)
	maps.DeleteFunc(rest, func(key string, _ any) bool { return keys[key] != nil })
	c.document(at, layout, rest)
}

// differences adds the fields that turn one value into another.
func (c *collector) differences(at Location, layout fields.Layout, old, current any) {
	oldFields, wasMap := old.(map[string]any)
	mapping, isMap := current.(map[string]any)
	oldItems, wasList := old.([]any)
	items, isList := current.([]any)
	switch {
	case object.Equal(old, current):
	case old == nil:
		c.document(at, layout, current)
	case wasMap && isMap:
		keys := slices.AppendSeq(slices.Collect(maps.Keys(oldFields)), maps.Keys(mapping))
		slices.Sort(keys)
		for _, key := range slices.Compact(keys) {
			c.differences(at.with(Step{Key: key}), layout.Key(key), oldFields[key], mapping[key])
		}
	case wasList && isList:
		if !c.itemByItem(at, layout.List(), oldItems, items) && !c.itemByItem(at, fields.List{}, oldItems, items) {
			c.add(Field{At: at, Value: current, Edited: true})
		}
	default:
		c.add(Field{At: at, Value: current})
	}
}

// itemByItem adds the differences of a list as those of its items, so that other writers may share it. It reports whether it could.
func (c *collector) itemByItem(at Location, list fields.List, old, current []any) bool {
	oldSteps, wasDistinct := stepsTo(list, old)
	steps, distinct := stepsTo(list, current)
	if !wasDistinct || !distinct {
		return false
	}
	was := list.Match(current, old)
	kept := make([]bool, len(old))
	var order []int
	for i, j := range was {
		if j < 0 || steps[i].id() != oldSteps[j].id() {
			was[i] = -1
			continue
		}
		kept[j] = true
		order = append(order, j)
	}
	// Without keys, an edited item cannot be told from one that went and one that came.
	if !slices.IsSorted(order) || !list.Merges && len(order) < min(len(old), len(current)) {
		return false
	}
	for j, step := range oldSteps {
		if !kept[j] {
			c.add(Field{At: at.with(step)})
		}
	}
	for i, j := range was {
		if j < 0 {
			c.documentItem(at.with(steps[i]), list.Item(current[i]), current[i])
		} else {
			c.differences(at.with(steps[i]), list.Item(old[j]), old[j], current[i])
		}
	}
	return true
}

// resultFields returns what turns an object into a patch's result. It adds the fields that the
// patch names without changing them, since a later change of one is drift.
func resultFields(base, result object.Object, root fields.Layout, named []Field) []Field {
	c := newCollector(base)
	c.differences(nil, root, map[string]any(base), map[string]any(result))
	for _, field := range named {
		value := field.At.in(result)
		if !field.Bare || value == nil {
			field = Field{At: field.At, Value: value, Edited: field.Edited}
		}
		c.add(field)
	}
	return withoutCovered(c.found)
}

// replaceInTheWay adds a value that lies where a document has a mapping, so that it is recorded before it goes.
func (c *collector) replaceInTheWay(at Location, document object.Object) {
	for depth := 1; depth < len(at); depth++ {
		found := at[:depth].in(c.base)
		_, isMap := found.(map[string]any)
		if found != nil && !isMap && at[depth].Item == nil {
			c.add(Field{At: slices.Clone(at[:depth]), Value: object.WithoutNulls(at[:depth].in(document))})
		}
	}
}
