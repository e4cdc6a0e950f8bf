package fields

import (
	"slices"
	"strings"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// This file is about the live fields that the body does not set: those that have left it, and additions.

// unset returns what stays of such a field. Within an atomic value, that must be sent too.
func (m *merger) unset(n *Node, at place) (merged, sent any) {
	if n.Live.Data == nil {
		return nil, nil
	}
	isNull := n.Desired.Present && n.Desired.Data == nil
	// The last label may leave the body together with its mapping, or a killed apply may have brought the first.
	wroteKeys := len(n.Last.fields()) > 0 || n.Shape == Mapping && n.Owners.Applied()
	heldGovernedKeys := n.tree.Computed && wroteKeys && n.hasOwnParts()
	leftEditedList := at.edited && n.Last.Present
	switch {
	case n.Ignored() && !n.governed() && !heldGovernedKeys && !leftEditedList:
		merged = m.spare(n)
	case n.Last.Data != nil && n.Desired.Data == nil:
		merged = m.remove(n, at)
	case isNull && !m.ServerSide && n.Owner().Class < Unknown:
		// kubectl reads a null as a request to remove the field.
		m.drop(n)
	case m.revisesDefaults(n) && n.Owner().Class < Person && n.isStaleDefault():
		m.drop(n)
		m.Direct = true
	default:
		merged = m.addition(n, at)
	}
	if merged == nil {
		return nil, nil
	}
	m.noteLeftover(n, at)
	if !n.InAtomic {
		return merged, nil
	}
	m.Carries = true
	return merged, merged
}

// hasOwnParts reports whether the parts of a live value stay or go one by one. An item stays or goes whole.
func (n *Node) hasOwnParts() bool {
	return n.Shape != Leaf && !n.Atomic && !n.IsItem() && !object.IsEmpty(n.Live.Data) && (n.Shape == Mapping || !n.InAtomic)
}

// wasAddedTo reports whether a live value has parts that the last body lacks. Whoever adds
// to an atomic value gets all of it, but has not set the rest.
func (n *Node) wasAddedTo() bool {
	return !n.IsItem() && slices.ContainsFunc(n.Children(), func(child *Node) bool {
		return child.Last.Data == nil || child.wasAddedTo()
	})
}

// remove returns what stays of a value that has left the body.
func (m *merger) remove(n *Node, at place) any {
	owner := n.Owner()
	switch {
	case n.hasOwnParts(), owner.Class == Controller && n.wasAddedTo():
		rest := m.rest(n, at, func(child *Node) bool {
			// The defaults of a mapping go with it.
			return n.Shape == Mapping && !IsShared(at.path) && child.Last.Data == nil && child.Owner().Class < Person && !child.Ignored()
		})
		if !object.IsEmpty(rest) {
			// kubectl's patch would remove the value whole.
			m.Direct = m.Direct || !m.ServerSide || !n.Owners.OnlyOurs()
			if n.Atomic {
				m.trimmed[n.id()] = rest
				m.MergesLists = true
			}
			return rest
		}
	case n.InAtomic, owner.Class < Unknown, owner.Class == GitOps && m.Force:
	default:
		if !object.IsEmpty(n.Last.Data) && n.top() != "status" {
			m.Stayed = append(m.Stayed, n.change(Tolerated))
		}
		m.Direct = m.Direct || !m.ServerSide
		return n.Live.Data
	}
	m.note(n.change(Edited))
	m.drop(n)
	return nil
}

// rest returns what stays of the parts of an unset value. Those that pass a test go in any case.
func (m *merger) rest(n *Node, at place, goes func(*Node) bool) any {
	at.leftover = true
	return n.collect(n.Children(), func(child *Node) any {
		if goes(child) {
			m.drop(child)
			return nil
		}
		within := at
		within.path = at.path.Key(child.key)
		merged, _ := m.unset(child, within)
		return merged
	})
}

// drop notes that a field goes.
func (m *merger) drop(n *Node) {
	m.gone[n.id()] = true
	if n.parent.IsItem() && slices.Contains(n.parent.list.Keys, n.key) {
		// Without one of its keys an item is another one to the server, which may keep the old one beside it.
		m.gone[n.parent.id()] = true
	}
	isLeftOutOfApply := n.InAtomic || n.Owners.OnlyOurs() || len(n.Owners) == 0 && n.parent.Desired.Data == nil
	if m.ServerSide && !isLeftOutOfApply {
		m.Direct = true
	}
}

// addition returns what stays of a live value that no body has.
func (m *merger) addition(n *Node, at place) any {
	class := n.Owner().Class
	switch {
	case n.isBeyondReach():
		return m.spare(n)
	case n.hasOwnParts() && (class != Nobody || n.InAtomic):
		return m.additionsWithin(n, at)
	case n.IsItem() && n.InAtomic && m.Adopts && class < Peer:
		// An atomic list is one value, which the first apply sets.
		m.note(n.change(Edited))
		m.take(n.change(Edited))
		return nil
	}
	change, watched := n.asAddition()
	if watched {
		m.note(change)
	}
	if change.Kind == Added && m.Removes != nil && m.Removes(change) {
		m.drop(n)
		m.Direct = m.Direct || !m.ServerSide
		return nil
	}
	// An item of a list that the body has had all along is no default. It may be a controller's, which our last write made ours.
	mayBeDefault := class < Peer && (!n.inBodyList() || n.parent.Last.Data == nil)
	if at.fresh && mayBeDefault || n.isInRewrittenRule() {
		return nil
	}
	return m.spare(n)
}

// isInRewrittenRule recognises an addition to one list of a rule whose other lists the body changes.
// Kept, a verb for pods would become one for secrets, which nobody has granted.
func (n *Node) isInRewrittenRule() bool {
	list := n.parent
	if !n.IsItem() || !n.tree.grantsAccess() || !list.parent.IsItem() || list.parent.Last.Data == nil {
		return false
	}
	return slices.ContainsFunc(list.parent.Children(), func(other *Node) bool {
		return other.key != list.key && !object.Equal(other.Last.Data, other.Desired.Data)
	})
}

// additionsWithin takes away a value that only held what goes, and the defaults that came with that.
func (m *merger) additionsWithin(n *Node, at place) any {
	rest := m.rest(n, at, func(*Node) bool { return false })
	if object.Equal(rest, n.Live.Data) {
		return n.Live.Data
	}
	fields, isMap := rest.(map[string]any)
	onlyDefaults := isMap && !IsShared(at.path)
	for key := range fields {
		onlyDefaults = onlyDefaults && len(n.Child(key).Owners) == 0
	}
	if !object.IsEmpty(rest) && !onlyDefaults {
		return rest
	}
	m.drop(n)
	return nil
}

// isBeyondReach reports whether an addition is no business of any body.
func (n *Node) isBeyondReach() bool {
	isRecord := n.key == object.LastApplied || n.key == object.AppliedFields
	// Next to nothing can be taken out of a Pod's spec, and kubernetes_node_taint may write under our name.
	isFixed := n.tree.ref.GroupKind() == "Pod" && n.top() == "spec" || n.tree.ref.GroupKind() == "Node" && n.key == "taints"
	// The server may store a null that we applied as "".
	isOurNull := n.Desired.Present && IsZero(n.Live.Data)
	return isRecord || isFixed || isOurNull || n.top() == "status" || slices.Contains(object.Marks, n.key)
}

// asAddition judges an addition by who made it, and where. It reports false for one that nobody's making would be drift.
func (n *Node) asAddition() (Change, bool) {
	owner := n.Owner()
	// A list within a mapping that the body lacks may be that mapping's default.
	isItem := n.IsItem() && n.parent.parent.Desired.Data != nil || len(n.Live.items()) > 0 && n.parent.Desired.Data != nil
	counts := !n.Ignored() && n.top() != "metadata" && (isItem || n.Guarded())
	var isDrift bool
	switch owner.Class {
	case Ours:
		counts = true
		isDrift = n.InAtomic || !n.tree.othersUse(owner.Manager)
	case Nobody:
		// An object without managers says nothing of who has changed an atomic list.
		counts = counts && n.InAtomic && n.inBodyList()
		isDrift = true
	case Predecessor:
		// This is a kubectl apply after we took the object over. kubernetes_env of other providers adds on purpose.
		isDrift = n.inBodyList() && owner.Manager != SharedManager
	case Person:
		isDrift = true
	case Unknown:
		isDrift = n.Watched()
	default:
		// The next writer of an atomic value gets these parts too.
		counts = counts && n.InAtomic
	}
	if !counts {
		return Change{}, false
	}
	if isDrift {
		return n.change(Added), true
	}
	return n.change(Tolerated), true
}

// spare returns the live value of a field that stays, and keeps the apply from removing it.
func (m *merger) spare(n *Node) any {
	switch {
	case n.InAtomic, n.Desired.Present, slices.Contains(object.Marks, n.key):
	case m.ServerSide && n.Owners.Applied() && !object.IsEmpty(n.Live.Data):
		m.Spared = append(m.Spared, n.managedPath())
	case !m.ServerSide && n.Last.Present:
		m.Direct = true
	}
	return n.Live.Data
}

// revisesDefaults is false for a Pod, whose image may change while the defaults derived from it may not.
func (m *merger) revisesDefaults(n *Node) bool {
	return n.tree.builtIn && !m.Adopts && n.parent.Desired.Data != nil && n.tree.ref.Kind != "Pod"
}

func (m *merger) noteLeftover(n *Node, at place) {
	isBookkeeping := n.top() == "metadata" && len(at.path) <= 2
	_, isGuarded := n.Owners.Guardian()
	if !at.leftover && !isBookkeeping && (!isGuarded || m.Force) && n.top() != "status" && !n.Ignored() {
		m.Leftovers = append(m.Leftovers, at.path)
	}
}

// othersUse reports whether what our manager owns may come from another resource: one that holds the object too, or
// kubernetes_labels and its relatives in other providers, whose apply takes the place of a kubernetes_manifest's.
func (t *tree) othersUse(manager string) bool {
	if manager == SharedManager && t.overtaken == nil {
		set, applied := t.root.CountApplied()
		t.overtaken = new(set > 0 && applied == 0)
	}
	return t.hasPeers && !strings.HasPrefix(manager, BundlePrefix) || manager == SharedManager && *t.overtaken
}

// CountApplied returns how many values the bodies set beside names, and how many of those our server-side apply claims.
func (n *Node) CountApplied() (set, applied int) {
	switch {
	case n.Desired.Data == nil && n.Last.Data == nil, slices.Contains([]string{"apiVersion", "kind", "name", "namespace"}, n.key):
	case n.Shape != Leaf && !n.Atomic:
		for _, child := range n.Children() {
			childSet, childApplied := child.CountApplied()
			set += childSet
			applied += childApplied
		}
	case n.Owners.Applied():
		return 1, 1
	default:
		return 1, 0
	}
	return set, applied
}
