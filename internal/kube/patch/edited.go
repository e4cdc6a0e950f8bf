package patch

import (
	"slices"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// This file is about a list that a patch edits within, but whose edit has no location of its own:
// a changed item of a list without keys, or a new order. The field is then the whole list.
// The other items are still not the patch's, and others may add more.

// addition is an item that somebody else has put into a list.
type addition struct {
	index int
	item  any
}

// additionsTo returns what a list has beyond another one. It reports false unless
// the list has all items of the other, in their order.
func additionsTo(known, list any) ([]addition, bool) {
	expected, isList := known.([]any)
	items, _ := list.([]any)
	var added []addition
	for i, item := range items {
		if len(expected) > 0 && object.Equal(item, expected[0]) {
			expected = expected[1:]
		} else {
			added = append(added, addition{index: i, item: item})
		}
	}
	return added, isList && len(expected) == 0
}

func withAdditions(list any, added []addition) any {
	items, _ := list.([]any)
	items = slices.Clone(items)
	for _, each := range added {
		items = slices.Insert(items, min(each.index, len(items)), each.item)
	}
	return items
}

func countIn(list, item any) int {
	items, _ := list.([]any)
	count := 0
	for _, other := range items {
		if object.Equal(item, other) {
			count++
		}
	}
	return count
}

// onlyAdds reports whether the field is a list that repeats the earlier items, so as to add some to them.
func (f Field) onlyAdds() bool {
	added, intact := additionsTo(f.Before, f.Stored)
	return intact && len(added) > 0
}

// grownIn returns what others have added to an edited list, and reports whether the edit is still there.
func (f Field) grownIn(o object.Object) ([]addition, bool) {
	if !f.Edited || f.Unrecorded {
		return nil, false
	}
	added, intact := additionsTo(f.Stored, f.At.in(o))
	// An item that the patch took out is no addition when it comes back.
	cameBack := func(each addition) bool { return countIn(f.Before, each.item) > countIn(f.Stored, each.item) }
	return added, intact && !slices.ContainsFunc(added, cameBack)
}

// rebased returns the field with the items that others have added, to the edited list or to the earlier one.
// Writing or undoing the field then keeps them.
func (f Field) rebased(in Input) Field {
	o := in.Live
	if !f.Edited || f.Unrecorded {
		return f
	}
	added, found := f.grownIn(o)
	if !found {
		added, found = additionsTo(f.Before, f.At.in(o))
	}
	items, isList := f.At.in(o).([]any)
	switch {
	case found && len(added) > 0:
		f.Before = withAdditions(f.Before, added)
		f.Value = withAdditions(f.Value, added)
		f.Stored = withAdditions(f.Stored, added)
	case !found && isList && f.onlyAdds():
		f = f.addedTo(items)
	default:
		return f
	}
	// Whoever added them now owns the whole list, and has not undone the edit by that.
	f.Sharers = f.At.owners(in.root, o).Managers()
	return f
}

// addedTo returns a field that only adds items, for a list in which somebody has changed the others.
func (f Field) addedTo(items []any) Field {
	own, _ := additionsTo(f.Before, f.Stored)
	run, _ := withAdditions(nil, own).([]any)
	f.Before = items
	f.Value = withAdditions(items, own)
	for start := range len(items) - len(run) + 1 {
		if object.Equal(items[start:start+len(run)], run) {
			f.Before = slices.Concat(items[:start], items[start+len(run):])
			f.Value = items
		}
	}
	f.Stored = f.Value
	return f
}

func (r Record) rebased(in Input) Record {
	r.Fields = slices.Clone(r.Fields)
	for i, field := range r.Fields {
		r.Fields[i] = field.rebased(in)
	}
	return r
}
