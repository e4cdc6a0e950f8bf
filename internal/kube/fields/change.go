package fields

import (
	"slices"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// Kind is the sort of a change.
type Kind int

// The kinds.
const (
	// Edited is a value that is set, changed or removed.
	Edited Kind = iota
	// Respelt is a value that the server only holds in another form, such as 500m for 0.5.
	Respelt
	// Reordered is a list whose items have another order. Old and New then name the items.
	Reordered
	// Added is a live value that no body has, and that an apply removes.
	Added
	// Tolerated is such a value that stays, because of who added it.
	Tolerated
)

// Change is a difference at one field. A nil side is absent.
type Change struct {
	// Path is the field's place in the body, and OldPath that of Old in its own object.
	Path, OldPath object.Path
	Old, New      any
	Kind          Kind
	// Owner is the manager of Old, where that is a live value.
	Owner Owner
	// Shown is nil until Mask.Show has said what may be printed.
	Shown *Shown
	// Security, which Mask.Show sets too, says that it is a change of RBAC or pod security.
	Security bool
	// Words, if set, tell the change in place of its path. They hold only names and counts.
	Words string

	// node is nil in a change that was not found by a walk.
	node *Node
}

// Shown holds the two sides of a change as a plan may print them.
type Shown struct{ Old, New any }

// IsAddition reports whether the change is about a live value that no body has.
func (c Change) IsAddition() bool { return c.Kind == Added || c.Kind == Tolerated }

// MayBeDefault reports whether an addition lies within something that we wrote whole. The server
// counts its defaults and what admission adds there as ours, so only a write can tell.
func (c Change) MayBeDefault() bool {
	return c.Kind == Added && c.node.InAtomic && c.Owner.Class <= Ours
}

// WasApplied reports whether our own server-side apply owns the field.
func (c Change) WasApplied() bool { return c.node.Owners.Applied() }

// InAtomic reports whether the change lies in a value that is written and owned whole.
func (c Change) InAtomic() bool { return c.node.InAtomic }

// InBodyList reports whether the change is about an item of a list that the body sets.
func (c Change) InBodyList() bool { return c.node.inBodyList() }

func (n *Node) change(kind Kind) Change {
	return Change{Path: n.Path(), OldPath: n.LivePath(), Old: n.Live.Data, New: n.Desired.Data, Kind: kind, Owner: n.Owner(), node: n}
}

// reordering returns the change of a list's order, if the items that both versions have are in another.
func (n *Node) reordering(children []*Node) (Change, bool) {
	var positions []int
	for _, child := range children {
		if child.Desired.Present && child.Live.Present {
			positions = append(positions, child.Live.Position)
		}
	}
	if n.Shape != Items || slices.IsSorted(positions) {
		return Change{}, false
	}
	change := n.change(Reordered)
	change.Old = labels(change.Old)
	change.New = labels(change.New)
	return change, true
}

// labels returns a list with each named item replaced by its name.
func labels(list any) any {
	items, isList := list.([]any)
	if !isList {
		return list
	}
	items = slices.Clone(items)
	for i, item := range items {
		if fields, _ := item.(map[string]any); fields["name"] != nil {
			items[i] = fields["name"]
		}
	}
	return items
}

// Where returns the changes that pass a test.
func Where(changes []Change, keep func(Change) bool) []Change {
	return slices.DeleteFunc(slices.Clone(changes), func(change Change) bool { return !keep(change) })
}
