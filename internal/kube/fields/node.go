package fields

import (
	"maps"
	"slices"
	"strings"

	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/builtin"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/claims"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// Rules are what a resource says about its fields.
type Rules struct {
	Managers
	// Ignore lists the fields that keep their live value. A position in it is one of the body.
	Ignore object.Patterns
	// Computed says that the body still governs the keys within an ignored field: each is
	// set by the first apply, and goes when it leaves the body.
	Computed bool
}

// Value is one version of a field.
type Value struct {
	// Data is nil for an absent field, and for a null.
	Data any
	// Present tells those two apart.
	Present bool
	// Position is that of an item in its list.
	Position int
}

// Shape says how a field is built.
type Shape int

// The shapes.
const (
	// A Leaf is a scalar, or a value whose versions do not have the same sort of parts.
	Leaf Shape = iota
	Mapping
	Items
)

// A Node is one field, as the last body, the new body and the cluster have it.
type Node struct {
	Last, Desired, Live Value
	// Layout has the owners. Within an atomic value, they are those of all of it.
	Layout
	Shape Shape
	// Atomic says that the server writes and owns the field in one piece.
	Atomic bool
	// InAtomic says that it does so with a value around the field.
	InAtomic bool

	ignored object.Relation
	parent  *Node
	// key is the field's name. An item has the list that it is in instead.
	key  string
	list *List
	tree *tree
}

// tree is what all nodes of one pairing share.
type tree struct {
	Rules
	ref     object.Ref
	builtIn bool
	hasLast bool
	root    *Node
	// hasPeers says that other resources hold the object too.
	hasPeers bool
	// overtaken is set by the first call of othersUse.
	overtaken *bool
}

// Pair lines up the versions of an object. The last body is nil where it is not known.
// A node makes its children when they are asked for, so what a walk skips costs nothing.
func Pair(last, desired, live object.Object, rules Rules) *Node {
	ref := live.Ref()
	if live == nil {
		ref = desired.Ref()
	}
	_, builtIn := builtin.Lookup(ref.APIVersion, ref.Kind)
	if ref.GroupKind() == "Secret" {
		rules.Ignore = withStoredData(rules.Ignore)
	}
	root := &Node{
		Last:    Value{Data: map[string]any(last)},
		Desired: Value{Data: map[string]any(desired)},
		Live:    Value{Data: map[string]any(live)},
		Layout:  LayoutOf(ref, EntriesOf(live, rules.Managers)),
		Shape:   Mapping,
		ignored: rules.Ignore.Relate(nil),
		tree:    &tree{Rules: rules, ref: ref, builtIn: builtIn, hasLast: last != nil, hasPeers: len(claims.Of(live).Holders) > 1},
	}
	root.tree.root = root
	return root
}

// withStoredData adds the paths under which a Secret's stringData is sent and stored.
func withStoredData(patterns object.Patterns) object.Patterns {
	for _, pattern := range patterns {
		if keys, found := strings.CutPrefix(pattern, "stringData"); found {
			patterns = append(slices.Clip(patterns), "data"+keys)
		}
	}
	return patterns
}

// Children returns the fields of a mapping by name, or the items of a list in the order that a merge gives them.
// It leaves out what only the last body has.
func (n *Node) Children() []*Node {
	var children []*Node
	switch n.Shape {
	case Mapping:
		keys := slices.Collect(maps.Keys(n.Desired.fields()))
		keys = slices.AppendSeq(keys, maps.Keys(n.Live.fields()))
		slices.Sort(keys)
		for _, key := range slices.Compact(keys) {
			children = append(children, n.Child(key))
		}
	case Items:
		list := n.List()
		for _, r := range n.matchedBy(list).rows(n.Last.items(), n.Desired.items(), n.Live.items(), n.tree.hasLast) {
			item := &Node{Last: n.Last.item(r.last), Desired: n.Desired.item(r.desired), Live: n.Live.item(r.live), list: &list}
			item.Layout = list.Item(item.data())
			children = append(children, n.adopt(item))
		}
	case Leaf:
	}
	return children
}

// matchedBy returns a list without its keys if one of them is ignored, and so may have any value.
func (n *Node) matchedBy(list List) List {
	if n.ignored != object.Above {
		return list
	}
	path := n.Path()
	for i := range n.Desired.items() {
		if slices.ContainsFunc(list.Keys, func(key string) bool { return n.tree.Ignore.Relate(path.Index(i).Key(key)) == object.Named }) {
			return List{}
		}
	}
	return list
}

// Child returns one field of a mapping.
func (n *Node) Child(key string) *Node {
	return n.adopt(&Node{Last: n.Last.field(key), Desired: n.Desired.field(key), Live: n.Live.field(key), Layout: n.Key(key), key: key})
}

// adopt gives a new node what follows from its parent.
func (n *Node) adopt(child *Node) *Node {
	child.parent = n
	child.tree = n.tree
	child.Shape = shapeOf(child.Desired.Data, child.Live.Data)
	child.InAtomic = n.Atomic || n.InAtomic
	switch {
	case child.InAtomic:
		child.Owners = n.Owners
	case child.Shape == Items:
		child.Atomic = !child.List().Merges
	case child.Shape == Mapping && child.Owners.areWhole():
		child.Atomic = child.IsAtomic(child.Path(), !object.IsEmpty(child.Last.Data) && !object.IsEmpty(child.Desired.Data))
	}
	if n.ignored != object.Apart && !slices.Contains(object.Marks, child.key) {
		child.ignored = n.tree.Ignore.Relate(child.Path())
	}
	return child
}

func shapeOf(desired, live any) Shape {
	_, wantsMap := desired.(map[string]any)
	_, wantsList := desired.([]any)
	switch live.(type) {
	case map[string]any:
		if wantsMap || desired == nil {
			return Mapping
		}
	case []any:
		if wantsList || desired == nil {
			return Items
		}
	case nil:
		// An absent mapping is taken field by field, so that ignored and masked paths within it still apply.
		if wantsMap && !object.IsEmpty(desired) {
			return Mapping
		}
	}
	return Leaf
}

func (v Value) fields() map[string]any {
	fields, _ := v.Data.(map[string]any)
	return fields
}

func (v Value) items() []any {
	items, _ := v.Data.([]any)
	return items
}

func (v Value) field(key string) Value {
	data, present := v.fields()[key]
	return Value{Data: data, Present: present}
}

func (v Value) item(position int) Value {
	if position == none {
		return Value{}
	}
	return Value{Data: v.items()[position], Present: true, Position: position}
}

// data returns the live value, or else the desired one.
func (n *Node) data() any {
	if n.Live.Data != nil {
		return n.Live.Data
	}
	return n.Desired.Data
}

// IsItem tells an item of a list from a field of a mapping.
func (n *Node) IsItem() bool { return n.list != nil }

func (n *Node) inBodyList() bool { return n.IsItem() && n.parent.Desired.Data != nil }

// Path returns the field's place in the new body, or else in the last one, or else in the live object.
func (n *Node) Path() object.Path {
	return n.pathBy(func(item *Node) []Value { return []Value{item.Desired, item.Last, item.Live} })
}

// LivePath returns the field's place in the live object, or else in the new body.
func (n *Node) LivePath() object.Path {
	return n.pathBy(func(item *Node) []Value { return []Value{item.Live, item.Desired} })
}

func (n *Node) pathBy(preferred func(item *Node) []Value) object.Path {
	var path object.Path
	for ; n.parent != nil; n = n.parent {
		if !n.IsItem() {
			path = append(path, object.Step{Key: n.key})
			continue
		}
		versions := preferred(n)
		at := slices.IndexFunc(versions, func(v Value) bool { return v.Present })
		path = append(path, object.Position(versions[at].Position))
	}
	slices.Reverse(path)
	return path
}

// id names the field wherever its items move. The items of an atomic list all have one name.
// Records hold digests of it, so its spelling is part of the state format.
func (n *Node) id() string {
	switch {
	case n.parent == nil:
		return ""
	case !n.IsItem():
		return n.parent.id() + "." + n.key
	case n.InAtomic:
		return n.parent.id() + "[]"
	}
	return n.parent.id() + string(object.JSON(n.list.Identity(n.data())))
}

// managedPath returns the field's name in managedFields.
func (n *Node) managedPath() fieldpath.Path {
	switch {
	case n.parent == nil:
		return nil
	case n.IsItem():
		return append(n.parent.managedPath(), n.list.Step(n.data()))
	}
	return append(n.parent.managedPath(), fieldpath.FieldNameElement(n.key))
}

// top returns the key at the top of the object under which the field lies.
func (n *Node) top() string {
	for n.parent != nil && n.parent.parent != nil {
		n = n.parent
	}
	return n.key
}

// Ignored reports whether the field keeps its live value.
func (n *Node) Ignored() bool { return n.ignored >= object.Beneath }

// governed reports whether an ignored field lies within a computed one, as a label does, and is not itself named.
func (n *Node) governed() bool { return n.tree.Computed && n.ignored == object.Beneath }

// Guarded reports whether a key added here changes what runs or who may do what: in a pod's spec,
// RBAC, a NetworkPolicy or a selector.
func (n *Node) Guarded() bool {
	if n.tree.grantsAccess() {
		return n.top() != "metadata"
	}
	for ; n.parent != nil; n = n.parent {
		inPodSpec := n.parent.key == "spec" && n.parent.Live.fields()["containers"] != nil
		if inPodSpec || isSelector(n.key) && n.Shape == Mapping && !strings.Contains(n.key, "/") {
			return true
		}
	}
	return false
}

func (t *tree) grantsAccess() bool {
	return t.ref.Group() == "rbac.authorization.k8s.io" || t.ref.StoredKind() == "NetworkPolicy.networking.k8s.io"
}

// Watched reports whether what an unknown manager adds here is drift. An operator may fill
// a list of its custom resource, which is of no concern to a body that lacks the list.
func (n *Node) Watched() bool { return n.inBodyList() || n.Guarded() }

// Owner returns who put the field there. Owning a key within an item is not owning the item.
func (n *Node) Owner() Owner {
	if n.IsItem() && !n.InAtomic {
		return n.Owners.Itself().Strongest()
	}
	return n.Owners.Strongest()
}

// collect puts the results of a node's children together, leaving out each nil.
func (n *Node) collect(children []*Node, result func(*Node) any) any {
	if n.Shape == Items {
		items := make([]any, 0, len(children))
		for _, child := range children {
			if value := result(child); value != nil || child.Desired.Present {
				items = append(items, value)
			}
		}
		return items
	}
	fields := make(map[string]any, len(children))
	for _, child := range children {
		// A server-side apply may leave a null where the body has an empty mapping.
		staysNull := child.Live.Present && child.Live.Data == nil
		if value := result(child); value != nil || staysNull {
			fields[child.key] = value
		}
	}
	return fields
}

// Claimed returns the parts of the live value that some managers own, less the ignored ones, or nil.
func (n *Node) Claimed(by func(*Entry) bool) any {
	switch {
	case n.Ignored(), len(n.Owners.Where(by)) == 0:
		return nil
	case n.Shape == Leaf, n.Atomic:
		return n.Live.Data
	}
	return n.collect(n.Children(), func(child *Node) any { return child.Claimed(by) })
}
