package fields

import (
	"slices"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// Diff returns every difference between two bodies.
func Diff(old, current object.Object) []Change {
	return DiffAt(nil, map[string]any(old), map[string]any(current))
}

// DiffAt is Diff for two versions of the value at a path.
func DiffAt(path object.Path, old, current any) []Change {
	var changes []Change
	var walk func(n *Node, depth int)
	walk = func(n *Node, depth int) {
		if object.Equal(n.Live.Data, n.Desired.Data) {
			return
		}
		inBoth := n.Live.Data != nil && n.Desired.Data != nil
		// Near the top, an added or removed mapping is told key by key: data.a says more than data.
		byKey := n.Shape == Mapping && depth <= 2 && !n.IsItem() && !object.IsEmpty(n.data())
		if n.Shape == Leaf || !inBoth && !byKey {
			changes = append(changes, n.change(Edited))
			return
		}
		children := n.Children()
		for _, child := range children {
			walk(child, depth+1)
		}
		if change, reordered := n.reordering(children); reordered {
			changes = append(changes, change)
		}
	}
	walk(pairVersions(old, current), len(path))
	for i := range changes {
		changes[i].Path = append(slices.Clip(path), changes[i].Path...)
		changes[i].OldPath = append(slices.Clip(path), changes[i].OldPath...)
	}
	return changes
}

// pairVersions is Pair for a reader. It knows no keys but names, so a port with another number is an edited one.
func pairVersions(old, current any) *Node {
	return &Node{Desired: Value{Data: current}, Live: Value{Data: old}, Shape: shapeOf(current, old), tree: &tree{}}
}
