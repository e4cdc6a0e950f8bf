package patch

import (
	"slices"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/fields"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// Destroy plans the end of a patch, on the object that its record is of.
func Destroy(in Input) Plan {
	behavior := in.Spec.Behavior
	if in.Record.Unfinished {
		// The create that follows a failed one must find the values from before it.
		behavior = Restore
	}
	in.root = in.layoutOf(in.Live)
	in.Record = in.Record.rebased(in)
	plan := Plan{Wanted: in.Live.Copy(), Record: in.Record, Direct: true, in: in}
	plan.letGo(slices.Concat(in.Record.Fields, in.Record.Leaving), behavior)
	fields.FollowAccountTwin(in.Live, plan.Wanted)
	return plan
}

// letGo removes or restores the fields that are still the patch's.
func (p *Plan) letGo(all []Field, behavior Behavior) {
	if behavior == Relinquish {
		return
	}
	var undone []Field
	for _, field := range all {
		switch {
		case !p.in.isStillOurs(field), field.Bare && field.Before != nil:
		case behavior == RemoveFields && field.Value == nil:
		case behavior == RemoveFields && !field.Edited && !field.onlyAdds():
			undone = append(undone, Field{At: field.At})
		case field.Unrecorded:
			p.Unrestored = append(p.Unrestored, field.At.path(p.in.Live))
		default:
			undone = append(undone, field)
		}
	}
	p.Record.putBack(p.Wanted, undone)
}

// isStillOurs reports whether a field has the patch's value, and nobody else has set or wants that value.
func (in Input) isStillOurs(field Field) bool {
	current := field.At.in(in.Live)
	if !object.Equal(current, field.Value) && !object.Equal(current, field.Stored) {
		return false
	}
	for _, other := range in.Others {
		overlaps := func(theirs Field) bool { return theirs.At.under(field.At) || field.At.under(theirs.At) && !theirs.Bare }
		if slices.ContainsFunc(other.Fields, overlaps) {
			return false
		}
	}
	changedByUs := !field.Unrecorded && !object.Equal(field.Before, current)
	return !slices.ContainsFunc(sharers(field.At, in.root, in.Live), func(manager string) bool {
		return !changedByUs || !slices.Contains(field.Sharers, manager)
	})
}

// unpatched returns the object with the earlier value of every field, whoever has set it since.
func (r Record) unpatched(live object.Object) object.Object {
	base := live.Copy()
	r.putBack(base, slices.DeleteFunc(slices.Concat(r.Fields, r.Leaving), func(field Field) bool {
		return field.Unrecorded || field.Bare && field.Before != nil
	}))
	return base
}

// putBack gives fields their earlier values. It brings back no list item that somebody has removed around one.
func (r Record) putBack(o object.Object, all []Field) {
	for _, field := range all {
		if field.Before == nil {
			field.At.set(o, nil)
		}
	}
	for _, field := range all {
		if field.Before == nil {
			r.prune(o, field.At)
		}
	}
	for _, field := range all {
		if field.Before != nil && field.At.hasItsItems(o) {
			field.At.set(o, field.Before)
		}
		for key, value := range field.Defaults {
			if sibling := field.At[:len(field.At)-1].with(Step{Key: key}); object.Equal(sibling.in(o), value) {
				sibling.set(o, nil)
			}
		}
	}
}

// prune removes what the patch made around a field, unless somebody has put something into it.
func (r Record) prune(o object.Object, at Location) {
	for depth := len(at) - 1; depth > 0; depth-- {
		parent := at[:depth]
		left := parent.in(o)
		spent := slices.ContainsFunc(r.Made, func(made Made) bool {
			if !parent.under(made.At) {
				return false
			}
			return within(left, parent.last().Item) || within(left, parent[len(made.At):].beneath(made.Rest))
		})
		if spent {
			parent.set(o, nil)
		}
	}
}
