package track

import (
	"context"
	"slices"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/cluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/engine"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/fields"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// replacement says whether an edit takes a new object.
type replacement int

const (
	notReplaced replacement = iota
	replaced
	// perhapsReplaced says that the server gave no answer, as to a user who may only read.
	perhapsReplaced
)

// Replacing reports whether the plan lets its apply replace the object.
func (r *Record) Replacing() bool { return r.stored.Planned == Replace }

// Expire notes that the object has done its work and is gone, which leaves nothing to repair or await.
func (r *Record) Expire() {
	r.stored = Stored{UID: r.stored.UID, LiveUID: r.stored.UID, Namespaced: r.stored.Namespaced, State: Expired}
}

// Expired reports whether the object has not been seen since Expire.
func (r *Record) Expired() bool { return r.State() == Expired }

// mayReplace reports whether the proposal allows a replacement, should the server refuse the edit.
func (r *Record) mayReplace(p Proposal, old, desired object.Object) bool {
	if p.NeverReplace || r.Adopted() || r.stored.Shared || r.stored.Unclaimed || r.Expired() || engine.Irreplaceable(old) {
		return false
	}
	return p.ReplaceOnImmutable || p.ReplacesItself && editsJobTemplate(old, desired)
}

func editsJobTemplate(old, desired object.Object) bool {
	if old.Ref().GroupKind() != "Job.batch" {
		return false
	}
	suspects := fields.MaybeImmutable(old, fields.Diff(old.Sendable(), desired.Sendable()))
	return slices.ContainsFunc(suspects, func(field fields.Immutable) bool { return field.Replaceable })
}

// askReplacement asks the server by a dry run whether an edit can be made in place.
// It fails if the edit cannot, and the new body is invalid besides.
func askReplacement(ctx context.Context, eng *engine.Engine, old, sent object.Object, options engine.ApplyOptions) (replacement, error) {
	live, err := eng.Get(ctx, sent.Ref())
	switch {
	case err != nil:
		return perhapsReplaced, nil //nolint:nilerr // The apply asks again.
	case live == nil && editsJobTemplate(old, sent):
		// A Job may expire between a plan and its apply, and both must say the same.
		return replaced, nil
	case live == nil, engine.Irreplaceable(live):
		return notReplaced, nil
	}
	_, err = eng.Preview(ctx, sent, live, options)
	switch {
	case engine.OnlyImmutable(err), editsJobTemplate(old, sent) && hasGone(ctx, eng, sent.Ref()):
		return replaced, nil
	case engine.PartlyImmutable(err):
		return notReplaced, eng.CheckSuccessor(ctx, sent, live)
	case err == nil, cluster.IsInvalid(err):
		return notReplaced, nil
	}
	return perhapsReplaced, nil
}

// hasGone tells a dry run that has taken an edit from one that has found the name free.
func hasGone(ctx context.Context, eng *engine.Engine, ref object.Ref) bool {
	live, err := eng.Metadata(ctx, ref)
	return live == nil && err == nil
}

// PutBack follows a create that has failed. It returns the object that was deleted for it, once that is
// there again, or else nil. The object belongs in state, or the next apply would find it in its way.
func (r *Record) PutBack(ctx context.Context, cluster Cluster, ref object.Ref) object.Object {
	eng, err := cluster.Engine()
	if err != nil {
		return nil
	}
	restored := eng.PutBack(ctx, ref)
	if restored != nil {
		r.observe(restored)
		r.StartWait()
		r.ForceNextRefresh()
	}
	return restored
}
