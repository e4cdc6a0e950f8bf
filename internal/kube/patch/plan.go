package patch

import (
	"cmp"
	"slices"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/fields"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// Input is one patch and one reading of its target.
type Input struct {
	Spec   Spec
	Record Record
	Live   object.Object
	// Probed is the answer to the spec's Probe, or nil.
	Probed object.Object
	// Others are the records of the patches that this run has applied to the object.
	Others []Record
	// Controllers is the provider's argument of that name.
	Controllers []string

	// root is the layout of Live.
	root fields.Layout
}

func (in Input) layoutOf(versions ...object.Object) fields.Layout {
	return fields.LayoutOf(in.Live.Ref(), in.entriesOf(versions...))
}

// entriesOf may take a second version of the object, for the parts that the first lacks.
func (in Input) entriesOf(versions ...object.Object) fields.Entries {
	var entries fields.Entries
	for _, version := range versions {
		managers := fields.Managers{Own: []string{in.Spec.Manager, in.Record.Manager}, Controllers: in.Controllers}
		entries = append(entries, fields.EntriesOf(version, managers)...)
	}
	return entries
}

// Plan is what one apply or one destroy does.
type Plan struct {
	// Wanted is the object as it should become.
	Wanted object.Object
	// Record holds from the first write on, until Verified replaces it.
	Record Record
	// Direct says that a server-side apply cannot bring Wanted about.
	Direct bool
	// Conflict is a controller's field that the patch may not take, or nil.
	Conflict *fields.Change
	// Unrestored are the fields that stay as they are because their earlier value is not known.
	Unrestored []object.Path

	in Input
	// active are the fields that the patch holds. An ignored one that has changed is not among them.
	active []Field
}

// Apply plans a create, an update or a repair.
func Apply(in Input) (Plan, error) {
	in.root = in.layoutOf(in.Live)
	if !in.Record.IsOf(in.Live) {
		// Nothing that is known of an earlier object holds for one that was made anew.
		in.Record = Record{Adopted: in.Record.Adopted, Unfinished: in.Record.Unfinished}
	}
	record, err := in.nextRecord()
	if err != nil {
		return Plan{}, err
	}
	plan := Plan{Wanted: in.Live.Copy(), Record: record, in: in}
	plan.letGo(record.Leaving, in.Spec.Behavior)
	plan.Direct = in.Spec.Type != ServerSide || !object.Equal(plan.Wanted, in.Live)
	unpatched := plan.Wanted.Copy()
	plan.liftMoved()
	plan.setFields()
	if fields.FollowAccountTwin(in.Live, plan.Wanted) {
		plan.Direct = true
	}
	if !in.Spec.Force {
		plan.Conflict = in.conflict(unpatched, plan.Wanted)
	}
	return plan, nil
}

// nextRecord evaluates a new or an edited patch, on the object as it would be without the earlier one.
func (in Input) nextRecord() (Record, error) {
	old := in.Record.rebased(in)
	for i, field := range old.Fields {
		if in.wasMovedByOwner(field) {
			old.Fields[i].Before = field.At.in(in.Live)
			old.Fields[i].Unrecorded = false
		}
	}
	next := old
	next.UID = in.Live.UID()
	next.Digest = in.Spec.digest()
	next.Manager = cmp.Or(old.Manager, in.Spec.Manager)
	next.Made = slices.Clone(old.Made)
	next.Pending = true
	if old.Digest == next.Digest {
		return next, nil
	}
	base := old.unpatched(in.Live)
	var err error
	next.Fields, err = in.Spec.evaluate(base, in.layoutOf(in.Live, in.Probed), old.Adopted)
	if err != nil {
		return Record{}, err
	}
	earlier := slices.Concat(old.Fields, old.Leaving)
	history, staying := byLocation(earlier), byLocation(next.Fields)
	next.Leaving = slices.DeleteFunc(earlier, func(field Field) bool { return staying[field.At.id()].At != nil })
	for i, field := range next.Fields {
		next.Fields[i] = in.withHistory(field, history, base)
		if in.Spec.Behavior == Relinquish {
			next.Fields[i].At = field.At.behind(next.Leaving)
		}
	}
	return next, nil
}

// wasMovedByOwner reports whether the tool or controller that keeps the object has given a patched field a new value.
// That is then the one to restore. An edit by hand is only drift.
func (in Input) wasMovedByOwner(field Field) bool {
	if !field.Verified || field.Edited || field.holds(in.Live) || field.At.in(in.Live) == nil {
		return false
	}
	owner := field.At.ownedWhole(in.root, in.Live).owners(in.root, in.Live).Strongest()
	return (owner.Class == fields.Predecessor || owner.Class >= fields.Peer) && !isPatchManager(owner.Manager)
}

// behind moves a new item past those that the earlier patch put at its place, and that stay.
// Of two arguments for one option, the later mostly wins.
func (l Location) behind(staying []Field) Location {
	list := l[:len(l)-1]
	step := l.last()
	for _, field := range staying {
		isAddedSibling := field.Before == nil && len(field.At) == len(l) && field.At.under(list)
		if isAddedSibling && step.Item != nil && field.At.last().Index <= step.Index {
			step.Index++
		}
	}
	return list.with(step)
}

func (in Input) withHistory(field Field, history map[string]Field, base object.Object) Field {
	if known, found := history[field.At.id()]; found {
		known.Verified = known.Verified && object.Equal(known.Value, field.Value)
		known.At = field.At
		known.Value = field.Value
		known.Bare = field.Bare
		known.Edited = field.Edited
		return known
	}
	field.Stored = field.Value
	field.Sharers = sharers(field.At, in.root, in.Live)
	field.Unrecorded = in.wasPatched(field)
	if !field.Unrecorded {
		field.Before = field.At.in(base)
	}
	return field
}

// wasPatched reports whether the live value of a field that is new to the record may be an earlier patch's.
func (in Input) wasPatched(field Field) bool {
	holds := field.holds(in.Live) || !field.Bare && field.Value != nil && resembles(field.Value, field.At.in(in.Live))
	at := field.At
	if at.last().ByValue && holds {
		at = at[:len(at)-1]
	}
	ours := in.Record.Digest == "" && at.owners(in.root, in.Live).Has(fields.Ours)
	return ours || holds && (in.Record.Adopted || slices.ContainsFunc(sharers(at, in.root, in.Live), isPatchManager))
}

// sharers returns the other managers that have a claim on a field.
func sharers(at Location, root fields.Layout, o object.Object) []string {
	return at.owners(root, o).Where(func(entry *fields.Entry) bool { return entry.Class != fields.Ours }).Managers()
}

// liftMoved takes out the items that an earlier patch added, and that its edit puts at another index.
// They are known by their value, so they would otherwise count as in place.
func (p *Plan) liftMoved() {
	history := byLocation(p.in.Record.Fields)
	for _, field := range p.Record.Fields {
		earlier, known := history[field.At.id()]
		moved := known && earlier.At.last().Index != field.At.last().Index
		// An item with a key may hold the fields of others, and an unrecorded one may have been there first.
		isOnlyOurs := field.At.last().ByValue && field.Before == nil && !field.Unrecorded
		if moved && isOnlyOurs && field.Value != nil {
			field.At.set(p.Wanted, nil)
		}
	}
}

// setFields removes first, so that each new item finds the position that was meant.
func (p *Plan) setFields() {
	for _, field := range p.Record.Fields {
		if !p.keepsLiveValue(field) {
			p.active = append(p.active, field)
		}
	}
	for _, field := range p.active {
		if field.Value == nil && !field.holds(p.Wanted) {
			field.At.set(p.Wanted, nil)
			p.Direct = true
		}
	}
	for _, field := range p.active {
		if !field.holds(p.Wanted) {
			p.noteMade(field.At)
			field.At.set(p.Wanted, field.Value)
		}
	}
}

// keepsLiveValue reports whether a field is ignored and has changed. A new configured value is still written.
func (p *Plan) keepsLiveValue(field Field) bool {
	live := p.in.Live
	wasWritten := field.Verified || p.in.Record.Adopted && field.At.in(live) != nil
	return wasWritten && !field.holds(live) && p.in.Spec.Ignore.Cover(field.At.path(live))
}

func (p *Plan) noteMade(at Location) {
	for depth := 1; depth < len(at); depth++ {
		parent := at[:depth]
		if parent.in(p.Wanted) != nil {
			continue
		}
		p.Record.Made = slices.DeleteFunc(p.Record.Made, func(made Made) bool { return made.At.under(parent) })
		p.Record.Made = append(p.Record.Made, Made{At: parent})
		return
	}
}

// conflict returns a controller's value that a write changes. Removing a field needs no consent.
func (in Input) conflict(from, to object.Object) *fields.Change {
	merging := in.layoutOf(in.Live, in.Probed)
	changed := newCollector(from)
	changed.differences(nil, merging, map[string]any(from), map[string]any(to))
	for _, field := range withValues(changed.found) {
		current := field.At.in(from)
		if _, isText := current.(string); isText && fields.Resembles(field.At.path(from), field.Value, current) {
			// This is the likes of 0.5 for 500m.
			continue
		}
		at := field.At.ownedWhole(merging, from)
		// Patches may add to one list or selector, though the server gives all of it to the last.
		owners := at.owners(in.root, from).Where(func(entry *fields.Entry) bool { return current != nil || !isPatchManager(entry.Manager) })
		if guardian, found := owners.Guardian(); found {
			return &fields.Change{Path: at.path(to), Owner: guardian}
		}
	}
	return nil
}
