package fields

import (
	"slices"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// Authorship is what people have set on an object.
type Authorship struct {
	// Object has those fields with their live values. It has no status, allocation or field of a controller.
	Object object.Object
	// Unsure lists the fields of Object that may be defaults. The server counts its defaults as the writer's,
	// unless the write was a server-side apply and the field is not within an atomic value.
	Unsure []Doubt
}

// Doubt is a field that people may or may not have set.
type Doubt struct {
	Path object.Path
	// Owned says that the field was in their write, so admission has not added it.
	Owned bool
}

// Authored says what people have set on a live object, by its managedFields and its last-applied record.
// A program that is not known as a controller counts as a person, since leaving its fields out could lose them.
func Authored(live object.Object, managers Managers) Authorship {
	entries := EntriesOf(live, managers)
	a := authors{maker: makerOf(live, entries).Manager}
	people, _ := entries.Split(func(entry Entry) bool { return a.include(&entry) })
	record := lastApplied(live)
	a.hasRecord = record != nil
	// Once a version is no longer served, the server forgets who wrote in it. The core group has only ever had one.
	hasWholeBody := a.hasRecord || slices.ContainsFunc(people, func(entry Entry) bool { return entry.Applied && entry.Class != Unknown })
	inOtherVersion := slices.ContainsFunc(people, func(entry Entry) bool { return entry.version() != live["apiVersion"] })
	a.complete = len(entries) > 0 && !inOtherVersion && (hasWholeBody || live.Ref().Group() == "")

	found, _ := a.fields(Pair(nil, record, live, Rules{Managers: managers}), nil)
	authored := object.Outline(live.Ref())
	for key, value := range found {
		if key != "metadata" {
			authored[key] = value
		}
	}
	for key, value := range object.Object(found).Map("metadata") {
		if !object.IsEmpty(value) {
			authored.Set(value, "metadata", key)
		}
	}
	return Authorship{Object: authored, Unsure: a.unsure}
}

// lastApplied returns the body of the last client-side apply, or nil if there is none in the object's version.
func lastApplied(live object.Object) object.Object {
	record, err := object.FromJSON([]byte(live.String("metadata", "annotations", object.LastApplied)))
	if err != nil || record["apiVersion"] != live["apiVersion"] {
		return nil
	}
	return record.Content()
}

// authors is one walk over an object, paired with its record.
type authors struct {
	// maker is the controller that has made the object, if one has. It is then the object's author.
	maker string
	// complete says that a field which nobody owns was set by nobody.
	complete  bool
	hasRecord bool
	unsure    []Doubt
}

func (a *authors) include(entry *Entry) bool {
	return entry.Class != Controller || entry.Manager == a.maker && entry.Subresource == ""
}

// verdict says whether people have set a value.
type verdict int

const (
	notTheirs verdict = iota
	perhapsTheirs
	theirs
)

// judge looks at one value, and not at its parts.
func (a *authors) judge(n *Node) verdict {
	people := n.Owners.Where(a.include)
	takenOver := len(people) == 0 && len(n.Owners) > 0
	inRecord := n.Desired.Data != nil || n.Desired.Present && n.Live.Data == nil
	// The record tells kubectl's own fields from the defaults that came with them.
	unrecorded := people.Where(func(entry *Entry) bool { return !a.hasRecord || entry.Manager != recordKeeper })
	switch {
	case inRecord && n.InAtomic:
		// Whoever adds to an atomic value gets all of it, but has not set the rest.
		return theirs
	case takenOver:
		return notTheirs
	case inRecord:
		return theirs
	case !n.InAtomic && len(people.Where(func(entry *Entry) bool { return entry.Applied })) > 0:
		return theirs
	case n.wasScaled():
		return theirs
	case n.isImplied():
		return notTheirs
	case len(unrecorded) > 0:
		return perhapsTheirs
	case len(people) == 0 && !a.complete && !n.isAllocation():
		return perhapsTheirs
	}
	return notTheirs
}

// recordKeeper is the manager of kubectl apply. It writes nothing that its record lacks.
const recordKeeper = "kubectl-client-side-apply"

// value returns what people have set of a field, and whether they have set any. The path is the field's place in the result.
func (a *authors) value(n *Node, path object.Path) (any, bool) {
	live := n.Live.Data
	switch {
	case n.isTheClusters():
		return nil, false
	case live == nil && n.Live.Present && !n.tree.builtIn:
		// A custom resource may store a null, as in the values of a chart.
		return nil, a.judge(n) != notTheirs
	case live == nil:
		// The server does not store every zero that the source has.
		return object.WithoutNulls(n.Desired.Data), !n.IsItem() && n.Desired.Data != nil && n.Omits(n.Desired.Data)
	case n.Shape == Leaf || object.IsEmpty(live):
		return object.CopyValue(live), a.keeps(n, path)
	}
	// A claim that names no part is on an atomic value, or on a {} that the server has filled. Either way it covers the parts.
	n.Atomic = n.Atomic || n.Owners.areWhole() && !IsShared(path)
	if n.Shape == Items {
		return a.items(n, path)
	}
	return a.fields(n, path)
}

// keeps judges a value as a whole, and notes a doubt.
func (a *authors) keeps(n *Node, path object.Path) bool {
	found := a.judge(n)
	if found == perhapsTheirs && n.mayBeDefault() {
		a.unsure = append(a.unsure, Doubt{Path: path, Owned: len(n.Owners) > 0})
	}
	return found != notTheirs
}

func (a *authors) fields(n *Node, path object.Path) (map[string]any, bool) {
	children := n.Children()
	found := map[string]any{}
	for _, child := range children {
		if value, isSet := a.value(child, path.Key(child.key)); isSet {
			found[child.key] = value
		}
	}
	// People have written {}, and all that is in it now is the server's.
	leftEmpty := object.IsEmpty(n.Desired.Data) || n.Owners.Where(a.include).areWhole() && a.judge(n) == theirs
	if len(found) == 0 && !leftEmpty {
		return nil, false
	}
	for _, child := range children {
		if child.Live.Data != nil && found[child.key] == nil && a.isIndispensable(child) {
			found[child.key] = object.CopyValue(child.Live.Data)
		}
	}
	return found, true
}

// isIndispensable reports whether a field that people have not set must stay all the same, since what is around it stays.
func (a *authors) isIndispensable(n *Node) bool {
	isControllers := len(n.Owners) > 0 && len(n.Owners.Where(a.include)) == 0
	isKey := n.parent.IsItem() && slices.Contains(n.parent.list.Keys, n.key)
	if isControllers {
		return !n.InAtomic && !n.isTheClusters() && (isKey || n.isRequired())
	}
	// Beside a record, what nobody owns has come from admission.
	return n.isNoLongerDefault() && (len(n.Owners) > 0 || !a.hasRecord)
}

// items keeps the live order.
func (a *authors) items(n *Node, path object.Path) ([]any, bool) {
	children := n.Children()
	slices.SortStableFunc(children, func(x, y *Node) int { return x.Live.Position - y.Live.Position })
	var found []any
	for _, child := range children {
		if value, isSet := a.value(child, path.Index(len(found))); isSet {
			found = append(found, value)
		}
	}
	if len(found) > 0 && object.IsScalar(found[0]) {
		// The server never adds to a list of scalars, but it may supply the whole of one.
		a.keeps(n, path)
	}
	return found, len(found) > 0
}
