package track

import (
	"cmp"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/claims"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/engine"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// Unclaimed reports whether the object lacked this resource's mark when last seen.
func (r *Record) Unclaimed() bool { return r.stored.Unclaimed }

// Shared reports whether another resource held the object too when last seen.
func (r *Record) Shared() bool { return r.stored.Shared }

// SharedWith returns those others.
func (r *Record) SharedWith() []string { return r.stored.SharedWith }

// Adding returns where an update of the bundle may have created objects that state lacks.
func (r *Record) Adding() []string { return r.stored.Adding }

// RestartDue reports whether an update of the bundle has yet to restart the workload.
func (r *Record) RestartDue() bool { return r.stored.RestartDue }

// NoteRestart follows a write of that mark.
func (r *Record) NoteRestart(due bool) { r.stored.RestartDue = due }

// Progress returns how far an install or a destroy of the bundle has come, if the object tells of one.
func (r *Record) Progress() claims.Progress { return r.stored.Progress }

// FoundThere reports whether the bundle adopted the object.
func (r *Record) FoundThere() bool { return r.stored.FoundThere }

// KeptByPolicy reports whether Helm's annotation keeps a bundle from deleting the object.
func (r *Record) KeptByPolicy() bool { return r.stored.KeptByPolicy }

// KeptBySyncOption is KeptByPolicy for Argo CD's annotation.
func (r *Record) KeptBySyncOption() bool { return r.stored.KeptBySyncOption }

// TakenOver returns that mark as the resource knows it, or nil if the record never saw the object.
func (r *Record) TakenOver() *string {
	if r.stored.LiveUID == "" {
		return nil
	}
	return &r.stored.TakenOver
}

// Remarked follows a write that changed only the marks, so that the next refresh need not compare the object.
func (r *Record) Remarked(holder string, change engine.Remarked) {
	if change.After != nil && r.hasSeen(change.Before) {
		r.stored.Seen = change.After.ResourceVersion()
	}
	r.NoteUnfinished(holder, claims.Of(change.After))
}

// NoteUnfinished remembers what the marks tell of a bundle's runs that have not ended.
func (r *Record) NoteUnfinished(holder string, marks claims.Claims) {
	r.stored.Adding = marks.AddedBy(holder)
	r.stored.Progress = marks.ProgressOf(holder)
}

func (r *Record) noteClaims(b Body, live object.Object) {
	holder := cmp.Or(b.Holder, claims.Single)
	marks := claims.Of(live)
	found := marks.As(holder)
	others := found.Others(holder)
	r.stored.Unclaimed = marks.Missing(holder)
	r.stored.Shared = len(others) > 0
	r.stored.SharedWith = nil
	if r.stored.Shared {
		r.stored.SharedWith = others
	}
	r.NoteUnfinished(holder, marks)
	r.stored.RestartDue = marks.RestartDue(holder)
	r.stored.FoundThere = found.Adopted(holder)
	r.stored.KeptByPolicy = claims.KeptByPolicy(live)
	r.stored.KeptBySyncOption = claims.KeptBySyncOption(live)
}
