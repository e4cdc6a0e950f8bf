package patch

import (
	"cmp"
	"maps"
	"slices"

	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
	"sigs.k8s.io/structured-merge-diff/v6/value"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/fields"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// Body returns the server-side apply of the plan, over one version of the object.
func (p Plan) Body(over object.Object) object.Object {
	// Of a value that the server replaces in one piece all is sent, or the apply would erase the rest.
	merging := p.in.layoutOf(over, p.in.Probed)
	sent := withValues(p.active)
	for i, field := range sent {
		if whole := field.At.ownedWhole(merging, p.Wanted); len(whole) < len(field.At) {
			sent[i] = Field{At: whole}
		}
	}
	return addressed(part(p.Wanted, sent), over)
}

// part returns what an object holds of some fields.
func part(o object.Object, all []Field) object.Object {
	found, _ := partOf(map[string]any(o), all, 0).(map[string]any)
	return object.Object(found).Copy()
}

// partOf takes fields that all lead to the value, which lies at the depth.
func partOf(value any, all []Field, depth int) any {
	var step Step
	beneath := map[string][]Field{}
	for _, field := range all {
		if depth > 0 {
			step = field.At[depth-1]
		}
		if len(field.At) > depth {
			id := field.At[depth].id()
			beneath[id] = append(beneath[id], field)
		} else if !field.Bare || step.ByValue {
			return value
		}
	}
	switch value := value.(type) {
	case map[string]any:
		keys, _ := step.Item.(map[string]any)
		found := map[string]any{}
		for key, child := range value {
			if these := beneath[Step{Key: key}.id()]; these != nil {
				found[key] = partOf(child, these, depth+1)
			} else if keys[key] != nil {
				found[key] = child
			}
		}
		return found
	case []any:
		found := make([]any, len(value))
		for _, these := range beneath {
			if i := these[0].At[depth].find(value); i >= 0 {
				found[i] = partOf(value[i], these, depth+1)
			}
		}
		return slices.DeleteFunc(found, func(item any) bool { return item == nil })
	}
	return value
}

// WithOwners returns an object in which the patch claims no more than its fields, so that a server-side apply removes nothing.
func (p Plan) WithOwners(o object.Object) object.Object {
	root := p.in.layoutOf(o)
	ours, entries := p.in.entriesOf(o).Split(func(entry fields.Entry) bool { return entry.Class == fields.Ours })
	for _, applied := range []bool{true, false} {
		these, _ := ours.Split(func(entry fields.Entry) bool { return entry.Applied == applied })
		narrowed := these.Changed(func(set *fieldpath.Set) *fieldpath.Set { return claimsOn(set, p.claimed(applied), root, o) })
		entries = append(entries, narrowed.As(p.in.Spec.Manager, applied)...)
	}
	return entries.Into(o)
}

// claimed returns the fields that stay in the manager's entry for an operation.
func (p Plan) claimed(applied bool) []Field {
	var all []Field
	if p.in.Spec.Type != ServerSide || applied {
		all = p.active
	}
	for _, other := range p.in.Others {
		if other.Manager == p.in.Spec.Manager {
			// Under create_before_destroy, the successor may have the same manager.
			all = slices.Concat(all, other.Fields)
		}
	}
	return withValues(all)
}

// claimsOn returns the claims on some fields, on all within them, and on the items that lead to them.
func claimsOn(claims *fieldpath.Set, all []Field, root fields.Layout, o object.Object) *fieldpath.Set {
	whole, onTheWay := fieldpath.NewSet(), fieldpath.NewSet()
	for _, field := range all {
		_, path := field.At.layout(root, o)
		if !field.Bare {
			whole.Insert(path)
		}
		for depth, step := range path {
			onTheWay.Insert(path[:depth+1])
			for _, key := range *cmp.Or(step.Key, &value.FieldList{}) {
				onTheWay.Insert(append(slices.Clip(path[:depth+1]), fieldpath.FieldNameElement(key.Name)))
			}
		}
	}
	return claims.Difference(claims.RecursiveDifference(whole)).Union(claims.Intersection(onTheWay))
}

// Verified returns the record of a finished apply, and the fields of which the server has made something else.
func (p Plan) Verified(result object.Object) (Record, []object.Path) {
	record := Record{UID: p.Record.UID, Digest: p.Record.Digest, Manager: p.in.Spec.Manager}
	var altered []object.Path
	root, active := p.in.layoutOf(result), byLocation(p.active)
	for _, field := range p.Record.Fields {
		written := !field.Verified || !field.holds(p.in.Live)
		if written && active[field.At.id()].At != nil {
			field = p.asStored(field, result)
			field.Sharers = sharers(field.At, root, result)
			if !field.wasKept(root, result) {
				altered = append(altered, field.At.path(result))
			}
		}
		field.Verified = true
		record.Fields = append(record.Fields, field)
	}
	rest := result.Copy()
	for _, field := range record.Fields {
		field.At.set(rest, nil)
	}
	filled, own := around(record.Fields), byLocation(record.Fields)
	for _, made := range p.Record.Made {
		if made.Rest == nil {
			made.Rest = made.At.in(rest)
		}
		if filled[made.At.id()] || own[made.At.id()].At != nil {
			record.Made = append(record.Made, made)
		}
	}
	return record, altered
}

func (p Plan) asStored(field Field, result object.Object) Field {
	step := field.At.last()
	if step.ByValue && field.Value != nil && field.At.in(result) == nil {
		// An item that is known by its value has another once the server has added defaults.
		found, _ := result.At(field.At.path(p.Wanted))
		if resembles(field.Value, found) {
			step.Item, field.Value = found, found
			field.At = field.At[:len(field.At)-1].with(step)
		}
	}
	field.Stored = field.At.in(result)
	if parent := field.At[:len(field.At)-1]; len(parent) > 0 && field.Before != nil && !fields.IsShared(parent.path(result)) {
		sent, _ := parent.in(p.Wanted).(map[string]any)
		stored, _ := parent.in(result).(map[string]any)
		defaults := maps.Clone(stored)
		maps.DeleteFunc(defaults, func(key string, _ any) bool { return sent[key] != nil && field.Defaults[key] == nil })
		field.Defaults = defaults
	}
	return field
}

func (f Field) wasKept(root fields.Layout, result object.Object) bool {
	if f.Value == nil {
		return f.Stored == nil
	}
	at, _ := f.At.layout(root, result)
	return at.Means(f.At.path(result), f.Value, f.Stored)
}
