package track

import (
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/builtin"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/engine"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/fields"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// differences returns the drift: where the live object departs from the body, beyond what was accepted.
func (r *Record) differences(all []fields.Change) []fields.Change {
	return fields.Where(all, func(change fields.Change) bool {
		switch change.Kind {
		case fields.Edited, fields.Reordered:
			return !r.stored.Has(r.stored.UID, change)
		case fields.Added:
			return r.unwanted(change)
		default:
			return false
		}
	})
}

// unwanted reports whether an addition is drift. Before stock is taken, that is only what any apply would remove.
func (r *Record) unwanted(addition fields.Change) bool {
	wasApplied := (r.State() == Foreign || r.State() == Earlier) && addition.WasApplied()
	return (r.hasStock() || wasApplied) && !r.stored.Has(r.stored.UID, addition)
}

// shown reports whether the last refresh saw all the drift that an object has now.
// Without the old body the plan compared the object with the configuration, and kept no record of it.
func (r *Record) shown(eng *engine.Engine, b Body, old, live object.Object) bool {
	if old == nil || r.stored.Unchecked {
		return true
	}
	changes := r.differences(b.pair(eng, old, old, live).Drift())
	changes = fields.Where(changes, func(change fields.Change) bool { return r.hasStock() || !change.IsAddition() })
	return len(changes) == 0 || r.digestOf(changes) == r.stored.Shown
}

func (r *Record) digestOf(changes []fields.Change) string {
	var all []any
	for _, change := range changes {
		all = append(all, change.Path.String(), change.Old)
	}
	return fields.Digest(r.stored.UID, all)
}

// ownedDigest stands for an object's side of a comparison, where there is no body. What others write elsewhere does not change it.
// It is empty for a client-side apply, which need not own what it sets.
func (r *Record) ownedDigest(eng *engine.Engine, b Body, live object.Object) string {
	if !b.Method.ServerSide {
		return ""
	}
	isOurApply := func(entry *fields.Entry) bool { return entry.Class == fields.Ours && entry.Applied }
	owned, _ := b.pair(eng, nil, nil, live).Claimed(isOurApply).(map[string]any)
	added := fields.Where(b.pair(eng, owned, owned, live).Drift(), func(change fields.Change) bool { return change.Kind == fields.Added })
	return fields.Digest(r.digestOf(added), object.Object(owned).Sendable())
}

// dropped returns the values that the server left out, and that mean something.
func dropped(ref object.Ref, changes []fields.Change) []fields.Change {
	return fields.Where(changes, func(change fields.Change) bool {
		// The type of a CRD's schema is not compiled in, and omits most of its zeros.
		isOmitted := ref.IsCRD() && fields.IsZero(change.New) || isCustom(ref) && object.IsEmpty(change.New)
		return change.Kind == fields.Edited && change.Old == nil && !isOmitted
	})
}

func isCustom(ref object.Ref) bool {
	_, builtIn := builtin.Lookup(ref.APIVersion, ref.Kind)
	return !builtIn
}
