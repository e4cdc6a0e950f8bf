package bundle

import (
	"cmp"
	"context"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/engine"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/ready"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/track"
)

// write brings one object in line with its document, with all that goes with that. The old member, if any, stays as it is.
func write(ctx context.Context, cluster track.Cluster, old *member, d Document, next, prior Spec, claim *engine.Claim) (outcome, error) {
	switch {
	case next.MigrateStoredVersions && d.Ref().IsCRD():
		return writeMigrating(ctx, cluster, old, d, next, prior, claim)
	case old != nil && old.restart == restartWithWrite:
		return writeRestarting(ctx, cluster, old, d, next, prior, claim)
	}
	return writeOrReplace(ctx, cluster, old, d, next, prior, claim)
}

// writeOrReplace writes an object in place if it can.
func writeOrReplace(ctx context.Context, cluster track.Cluster, old *member, d Document, next, prior Spec, claim *engine.Claim) (outcome, error) {
	spent, err := old.isSpent(ctx, cluster, d)
	if spent || err != nil {
		return outcome{}, err
	}
	if old != nil && old.inherited {
		old = nil
	}
	written, refusal := send(ctx, cluster, old, d, next, prior, claim)
	if written.live != nil || !engine.OnlyImmutable(refusal) {
		return written, refusal
	}
	eng, err := cluster.Engine()
	if err != nil {
		return outcome{}, err
	}
	cleared, err := makeWay(ctx, eng, old, d, next, written.options)
	if err != nil || !cleared {
		return outcome{}, cmp.Or(err, refusal)
	}
	written, err = send(ctx, cluster, nil, d, next, prior, claim)
	if written.live == nil {
		// The old member stays as it is, and the next refresh finds its object under a new UID.
		eng.PutBack(ctx, d.Ref())
	}
	return written, err
}

// send applies one object with the bundle's mark.
func send(ctx context.Context, cluster track.Cluster, old *member, d Document, next, prior Spec, claim *engine.Claim) (outcome, error) {
	desired := d.Decode()
	m := &member{
		record:  &track.Record{},
		ref:     d.Ref(),
		digest:  d.digest,
		large:   len(d.data) >= object.Threshold,
		expires: ready.Expires(desired),
		method:  next.method(),
	}
	w := track.Write{New: next.bodyOf(m), Options: next.options(d.head.Object, m.method)}
	if old != nil {
		m.record = track.Open(old.record.Stored())
		w.Old = new(prior.bodyOf(old))
		w.Options = next.options(d.head.Object, old.method)
	}
	w.Options.Claim = claim
	w.New.Unstored = next.Unstored
	live, err := m.record.Apply(ctx, cluster, w)
	m.failed = ready.JobFailed(live)
	m.check = next.readiness(d.head.Object)
	if m.check != nil {
		m.record.StartWait()
	}
	return outcome{member: m, live: live, options: w.Options}, err
}

// makeWay deletes an object whose write was refused, if it may be replaced. That takes the plan's
// word, or else an object that an earlier attempt at the bundle's first apply has made.
func makeWay(ctx context.Context, eng *engine.Engine, old *member, d Document, next Spec, options engine.ApplyOptions) (bool, error) {
	own := next.settingsFor(d.head.Object)
	allowed := !own.ApplyOnly && (own.ReplaceOnImmutable || d.Ref().GroupKind() == "Job.batch")
	if old != nil {
		allowed = old.record.Replacing()
		options.Past.UID = old.record.UID()
	}
	if !allowed {
		return false, nil
	}
	return eng.MakeWay(ctx, d.Decode(), options)
}
