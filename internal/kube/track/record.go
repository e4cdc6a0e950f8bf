package track

import (
	"bytes"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/builtin"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/claims"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/engine"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/fields"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// State says how far a record knows its object. The package's comment draws the transitions.
type State string

// The states. Their texts are part of the state format.
const (
	// Foreign knows nothing: another provider made the last apply, or private state was lost.
	Foreign State = ""
	// Earlier comes from a record of version 1, which covers fewer fields.
	Earlier State = "earlier"
	// Imported and Moved have not been applied yet. State holds the live object as the body.
	Imported State = "imported"
	Moved    State = "moved"
	// Unwritten was moved, and needed no write. The object has not been compared with its new body yet.
	Unwritten State = "unwritten"
	// Unverified has been compared, but some differences may be the server's doing.
	Unverified State = "unverified"
	// Verified knows which differences are.
	Verified State = "verified"
	// Expired is of a Job that has done its work and is gone.
	Expired State = "expired"
)

// Stored is a record as private state holds it. It is part of the state format: add fields,
// but change the meaning of one only together with upgraded. It is empty on another provider's state.
type Stored struct {
	firstVersion
	Version int   `json:"version,omitempty"`
	State   State `json:"state,omitempty"`

	// UID is the object at the last apply. It salts every digest here.
	UID string `json:"uid,omitempty"`
	// LiveUID is the object at the last refresh.
	LiveUID    string `json:"live_uid,omitempty"`
	Namespaced *bool  `json:"namespaced,omitempty"`
	// Plural is the name in the path of a custom resource, as of the last apply.
	Plural string `json:"plural,omitempty"`

	fields.Accepted
	Held fields.Held `json:"held,omitempty"`
	// Moved holds the paths of the items that an edit has moved away from a masked position.
	Moved object.Patterns `json:"moved,omitempty"`
	// Dropped says that the server did not keep some value, which it may keep later.
	Dropped bool `json:"dropped,omitempty"`
	// Written is the digest of a write-only body.
	Written string `json:"written,omitempty"`

	// Seen and Rules are the resourceVersion and the rules for which Drift holds.
	Seen  string   `json:"seen,omitempty"`
	Rules string   `json:"rules,omitempty"`
	Drift []string `json:"drift,omitempty"`
	// DriftMask is the digest of the mask under which Drift was worded.
	DriftMask string `json:"drift_mask,omitempty"`
	// SecurityDrift says that some of Drift is in RBAC or pod security.
	SecurityDrift bool `json:"security_drift,omitempty"`
	// Drifted lists the paths of all drift.
	Drifted []string `json:"drifted,omitempty"`
	// Shown is a digest of all drift, so that an apply can tell whether more has come since the plan.
	Shown string `json:"shown,omitempty"`
	// Content is the digest of the live object when it was last found in order.
	Content string `json:"content,omitempty"`
	// Owned is a digest of what our server-side apply owned after the last one, and of the additions that could be drift.
	Owned string `json:"owned,omitempty"`
	// Unchecked says that the object has changed, and that there was no body to compare it with.
	Unchecked bool `json:"unchecked,omitempty"`
	// Terminating says that the object is being deleted, but is still there.
	Terminating bool `json:"terminating,omitempty"`

	// Unclaimed says that the object lacks this resource's mark, Shared that another resource holds it
	// too, and FoundThere that this bundle adopted it.
	Unclaimed  bool `json:"unclaimed,omitempty"`
	Shared     bool `json:"shared,omitempty"`
	FoundThere bool `json:"found_there,omitempty"`
	// SharedWith names the other holders.
	SharedWith []string `json:"shared_with,omitempty"`
	// KeptByPolicy and KeptBySyncOption say that an annotation of Helm or Argo CD keeps a bundle from deleting the object.
	KeptByPolicy     bool `json:"kept_by_policy,omitempty"`
	KeptBySyncOption bool `json:"kept_by_sync_option,omitempty"`
	// Adding is what the object tells of an update of the bundle that has not succeeded.
	Adding []string `json:"adding,omitempty"`
	// RestartDue says that such an update has yet to restart the workload.
	RestartDue bool `json:"restart_due,omitempty"`
	// Progress is what it tells of an install or a destroy.
	Progress claims.Progress `json:"progress,omitempty"`
	// TakenOver is that mark as of the last apply, or else as first seen.
	TakenOver string `json:"taken_over,omitempty"`

	// Pending says that the last apply was written, but its wait did not succeed.
	Pending bool `json:"pending,omitempty"`
	// WantsBody asks the next read to take the body from the live object.
	WantsBody bool `json:"fresh,omitempty"`
	// Planned goes from a plan to its apply. It is Store if that must not touch the cluster, and Replace if it may replace the object itself.
	Planned Action `json:"planned,omitempty"`
}

// Record is what is remembered of one object. The zero Record knows nothing.
type Record struct{ stored Stored }

// Open returns the record that private state holds.
func Open(stored Stored) *Record { return &Record{stored: stored.upgraded()} }

// Stored returns the record as private state should hold it.
func (r *Record) Stored() Stored {
	stored := r.stored
	stored.Version = recordVersion
	return stored
}

// UID returns the object's UID at the last apply.
func (r *Record) UID() string { return r.stored.UID }

// LiveUID returns the object's UID at the last refresh.
func (r *Record) LiveUID() string { return r.stored.LiveUID }

// State returns how far the record knows its object.
func (r *Record) State() State { return r.stored.State }

// Adopted reports whether the object awaits its first apply after an import or a move.
func (r *Record) Adopted() bool { return r.State() == Imported || r.State() == Moved }

// Drifted returns the paths that the last refresh found changed.
func (r *Record) Drifted() []string { return r.stored.Drifted }

// Content returns a digest of the live object, if it was in order when last seen.
func (r *Record) Content() string { return r.stored.Content }

// NeedsApply reports whether the same body must be applied again.
func (r *Record) NeedsApply() bool {
	return r.stored.Pending || r.stored.Unclaimed || r.stored.RestartDue || len(r.stored.Drifted) > 0
}

// AtRest reports whether only a change of the configuration could call for an apply.
func (r *Record) AtRest() bool {
	applied := r.stored.UID != "" && !r.Adopted()
	return applied && !r.NeedsApply() && !r.stored.Unchecked && !r.StateOnly()
}

// Recreated reports whether another object has taken the name since the last apply.
func (r *Record) Recreated() bool { return r.stored.UID != r.stored.LiveUID }

// Terminating reports whether the object was being deleted when last seen.
func (r *Record) Terminating() bool { return r.stored.Terminating }

// StateOnly reports whether the plan found that its apply must not touch the cluster.
func (r *Record) StateOnly() bool { return r.stored.Planned == Store }

// WantsBody reports whether the next read must take the body from the live object.
func (r *Record) WantsBody() bool { return r.stored.WantsBody }

// Adopt notes that the resource has come by an object without applying it.
func (r *Record) Adopt(origin State) {
	r.stored.State = origin
	r.stored.WantsBody = true
}

// Import is Adopt for an object that has just been read.
func (r *Record) Import(live object.Object) {
	r.Adopt(Imported)
	r.observe(live)
}

// BodyTaken notes that state now holds the live object as its body.
func (r *Record) BodyTaken() { r.stored.WantsBody = false }

// KeepObject notes an apply that changed only the state.
func (r *Record) KeepObject() {
	if r.Adopted() {
		r.stored.State = Unwritten
	}
	r.stored.WantsBody = false
	r.DropPlan()
	r.ForceNextRefresh()
}

// DropPlan forgets what the last plan noted for its apply.
func (r *Record) DropPlan() { r.stored.Planned = Keep }

// ForceNextRefresh makes the next refresh compare the object, even if it has not changed.
func (r *Record) ForceNextRefresh() { r.stored.Seen = "" }

// StartWait notes that the object is not known to be ready, until FinishWait.
func (r *Record) StartWait() { r.stored.Pending = true }

// Waiting reports whether the last apply ended before the object was seen to be ready.
func (r *Record) Waiting() bool { return r.stored.Pending }

// FinishWait notes that the object has become ready.
func (r *Record) FinishWait() { r.stored.Pending = false }

// Salted prevents precomputed lookups. Anyone with the state can still test guesses.
func (r *Record) Salted(digest object.Digest) object.Digest {
	return object.Digest(fields.Digest(r.stored.UID, digest))
}

// WriteOnly returns the salted digest of the write-only body that was last applied.
func (r *Record) WriteOnly() object.Digest { return object.Digest(r.stored.Written) }

// RememberWriteOnly notes the digest of a body that state must not hold.
func (r *Record) RememberWriteOnly(digest object.Digest) { r.stored.Written = string(r.Salted(digest)) }

// Resolve returns a reference with its scope resolved, if the scope is known without a request.
func (r *Record) Resolve(ref object.Ref) (object.Ref, bool) {
	if kind, ok := builtin.Lookup(ref.APIVersion, ref.Kind); ok {
		return ref.Scoped(kind.Namespaced), true
	}
	if r.stored.Namespaced != nil {
		return ref.Scoped(*r.stored.Namespaced), true
	}
	return ref, false
}

func (r *Record) observe(live object.Object) {
	// A refresh keeps the old mark: the run that took the object over may have ended before this resource's delete.
	if r.stored.LiveUID != live.UID() {
		r.stored.TakenOver = live.String("metadata", "annotations", object.TakenOver)
	}
	if r.State() == Expired {
		r.stored.State = Foreign
	}
	r.stored.Terminating = engine.IsTerminating(live)
	r.stored.LiveUID = live.UID()
	r.stored.Seen = live.ResourceVersion()
	r.stored.Namespaced = new(live.Ref().Namespace != "")
}

// rulesDigest stands for all that a comparison depends on, beside the live object.
func (r *Record) rulesDigest(eng *engine.Engine, b Body) string {
	return fields.Digest(r.stored.UID, []any{b.Digest, b.Ignore, eng.Managers().Controllers})
}

func (r *Record) contentDigest(live object.Object) string {
	return fields.Digest(r.stored.UID, live.Content())
}

// Unchecked reports whether the object has changed, with no body to compare it with.
func (r *Record) Unchecked() bool { return r.stored.Unchecked }

// KeepIfNoNews goes back to the record from before a refresh that found only a newer version of the
// object, such as one with another status. The next refresh then compares the object again.
func (r *Record) KeepIfNoNews(before Stored) {
	after := r.Stored()
	after.Seen = before.Seen
	after.Content = before.Content
	if bytes.Equal(object.JSON(after), object.JSON(before)) {
		r.stored = before
	}
}
