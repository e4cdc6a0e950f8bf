package fields

import (
	"slices"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// Correction returns what the result of an ordinary apply should become. A value that the
// server has changed is left alone: sending it again would change nothing.
func (i Intent) Correction(result object.Object) object.Object {
	root := Pair(i.root.Live.fields(), i.Body, result, i.root.tree.Rules)
	corrected, _ := i.correct(root).(map[string]any)
	syncServiceAccount(root, corrected)
	return corrected
}

func (i Intent) correct(n *Node) any {
	live, desired := n.Live.Data, n.Desired.Data
	switch {
	case n.top() == "status", n.top() == "metadata" && n.key == "managedFields", object.Equal(live, desired):
		return live
	case live == nil && (n.IsItem() || n.wasEmptied()):
		return object.WithoutNulls(desired)
	case desired == nil && n.Atomic && i.trimmed[n.id()] != nil:
		return i.trimmed[n.id()]
	case desired == nil && i.mustGo(n):
		return nil
	case live == nil, n.Shape == Leaf, n.Atomic, desired == nil && (n.IsItem() || len(i.gone) == 0):
		return live
	}
	return n.collect(n.Children(), i.correct)
}

// mustGo reports whether the apply has failed to remove a field. If it could remove all, a key that is there again is a default.
func (i Intent) mustGo(n *Node) bool {
	class := n.Owner().Class
	return (i.Direct || n.IsItem()) && class != Peer && class != Controller && i.gone[n.id()]
}

// wasEmptied recognises a collection that a server-side apply has dropped with its last entry, though the body still has it.
// A built-in kind keeps no empty list and no empty labels, but `capabilities: {}` or `podSelector: {}`.
func (n *Node) wasEmptied() bool {
	if !object.IsEmpty(n.Desired.Data) || n.Last.Data == nil || object.IsEmpty(n.Last.Data) {
		return false
	}
	return !n.tree.builtIn || n.Desired.fields() != nil && !IsShared(n.Path())
}

// Without returns a copy of an object that lacks the values at the given paths.
func Without(o object.Object, paths []object.Path) object.Object {
	// Items are only blanked at first, so that the other paths keep their meaning.
	o = o.Copy()
	for _, path := range paths {
		o.Replace(path, nil)
	}
	for _, path := range paths {
		list, _ := o.At(path[:len(path)-1])
		if items, isList := list.([]any); isList {
			o.Replace(path[:len(path)-1], slices.DeleteFunc(items, func(item any) bool { return item == nil }))
		}
	}
	return o
}
