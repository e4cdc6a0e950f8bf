package fields

import (
	"slices"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// Carry brings the differences between two bodies over to the live object, and leaves all else as it is.
// It is the merge of a typed resource, whose last body is what its refresh has read.
func Carry(last, desired, live object.Object) object.Object {
	carried, _ := carry(Pair(last, desired, live, Rules{})).(map[string]any)
	return object.Object(carried).Copy()
}

func carry(n *Node) any {
	live, desired := n.Live.Data, n.Desired.Data
	switch {
	case live == nil && n.IsItem():
		return desired
	case object.Equal(n.Last.Data, desired):
		return live
	case live == nil, n.Shape == Leaf, slices.ContainsFunc(n.Live.items(), object.IsScalar):
		// A list of scalars, such as a command, is one value.
		return desired
	case desired == nil && n.Shape == Mapping && (n.IsItem() || !IsShared(n.Path())):
		return nil
	}
	children := n.Children()
	if n.Shape == Items {
		children = newItemsFirst(children)
	}
	carried := n.collect(children, carry)
	if desired == nil && object.IsEmpty(carried) {
		return nil
	}
	return carried
}

// newItemsFirst moves the items that end the body's list before those that others have appended, as a create would have them.
func newItemsFirst(items []*Node) []*Node {
	end := len(items)
	for end > 0 && items[end-1].Desired.Present != items[end-1].Live.Present {
		end--
	}
	ours := slices.DeleteFunc(slices.Clone(items[end:]), func(item *Node) bool { return item.Live.Present })
	theirs := slices.DeleteFunc(slices.Clone(items[end:]), func(item *Node) bool { return item.Desired.Present })
	return slices.Concat(items[:end], ours, theirs)
}
