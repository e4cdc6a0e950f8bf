package bundle

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/builtin"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/claims"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/engine"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/notice"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/track"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/visit"
)

// Apply follows the schedule that the plan has shown. Whatever fails, the record says what was done.
func (r *Record) Apply(ctx context.Context, cluster track.Cluster, next, prior Spec) error {
	return r.apply(ctx, cluster, next, prior, nil)
}

// apply is given an attempt for the bundle's first apply, and else nil.
func (r *Record) apply(ctx context.Context, cluster track.Cluster, next, prior Spec, first *attempt) error {
	eng, err := cluster.Engine()
	if err != nil {
		return err
	}
	wanted, err := next.release()
	if err != nil {
		return err
	}
	if first == nil && visit.PlaceOf(ctx).Elsewhere() {
		// The plan may have been made on the old cluster.
		r.startOver()
		r.due = slices.Collect(maps.Keys(wanted.objects))
		r.occasion = r.occasionByState(wanted, next, prior)
	}
	r.rekey(wanted.objects)
	err = r.settleOccasion(ctx, eng, wanted, next, prior)
	if err != nil {
		return err
	}
	a := &applier{
		Record:  r,
		cluster: cluster,
		engine:  eng,
		next:    next,
		prior:   prior,
		attempt: first,
		release: wanted,
		hooks:   r.newHookRunner(eng, next, wanted.objects),
		written: map[string]*written{},
	}
	err = a.run(ctx)
	r.noteNamespaces(wanted.objects)
	if err != nil {
		a.fail(ctx)
		return err
	}
	r.released = wanted.digest
	r.uninstalled = false
	r.waves = wanted.waves
	return a.clearNotes(ctx)
}

// applier is one apply of a bundle.
type applier struct {
	*Record
	cluster     track.Cluster
	engine      *engine.Engine
	next, prior Spec
	attempt     *attempt
	release     release
	hooks       hookRunner
	written     map[string]*written
}

func (a *applier) run(ctx context.Context) error {
	steps := a.schedule(a.release)
	err := a.noteStart(ctx)
	if err != nil {
		return err
	}
	err = a.markRestarts(ctx, a.engine, a.next.ID)
	if err != nil {
		return err
	}
	a.acceptUnchanged(a.release.objects, a.release.refsOf(a.due))
	return a.hooks.follow(engine.WaitTogether(ctx), steps, a.take)
}

func (a *applier) take(ctx context.Context, s step) error {
	switch s.verb {
	case writeObjects:
		return a.writeBatch(ctx, s.keys)
	case await:
		return a.hooks.await(ctx, s, a.healthWaits(s.keys))
	case restartWorkloads:
		return a.restartAll(ctx, s.keys)
	case pruneObjects:
		// Every object of the body has been written by now.
		a.incomplete = false
		return a.prune(ctx)
	case awaitWritten:
		return awaitAll(ctx, a.engine, a.readyWaits())
	default:
		return a.hooks.take(ctx, s)
	}
}

// fail leaves the record as the next apply needs it, and runs the hooks for a failure.
func (a *applier) fail(ctx context.Context) {
	// The members that have left the body keep their waves until they are pruned.
	a.waves = maps.Collect(maps.All(a.waves))
	maps.Copy(a.waves, a.release.waves)
	if a.occasion == repair {
		return
	}
	// Some hooks may have run, so going back to the last release is a release too.
	a.released = ""
	if ctx.Err() != nil {
		return
	}
	err := a.hooks.runPhase(ctx, onFailure, a.release.at(onFailure))
	if err != nil {
		notice.Warn(ctx, "A SyncFail hook failed", err.Error())
	}
}

// prune lets go of the members that have left the body.
func (a *applier) prune(ctx context.Context) error {
	pruning := a.recall(a.next, a.prior)
	pruning.Unfinished = a.prior.Unfinished
	leaving := a.leaving(a.release.objects)
	if a.attempt != nil {
		err := a.putOff(ctx, pruning, leaving)
		if err != nil {
			return err
		}
	}
	// An object that has become a hook is still in the body.
	becameHooks := a.release.becameHooks()
	prunes := func(ref object.Ref) bool { return pruning.prunes(ref) && !becameHooks[builtin.Key(ref)] }
	return a.newRemover(a.engine, pruning, prunes).remove(ctx, leaving)
}

// writeBatch writes objects side by side, whether or not some fail.
func (a *applier) writeBatch(ctx context.Context, keys []string) error {
	way := a.newCollisionPruner(a.engine, a.release.objects, a.next, a.prior)
	byHooks, err := a.leftByHooks(ctx, keys)
	if err != nil {
		return err
	}
	// An install without a member has had nowhere to put its note.
	lacksNote := a.occasion == install && !a.isInterrupted()
	writeOne := func(key string) (outcome, error) {
		d := a.release.objects[key]
		send := func() (outcome, error) {
			return write(ctx, a.cluster, a.applied(key), d, a.next, a.prior, a.claim(key, lacksNote, byHooks[key]))
		}
		return way.write(ctx, d, func() (outcome, error) { return a.attempt.write(ctx, key, send) })
	}
	// The object that gets the notes is written before the others.
	if first := slices.Max(keys); lacksNote || a.attempt != nil && first == a.attempt.first {
		var noted outcome
		noted, writeOne = firstOf(first, writeOne)
		lacksNote = lacksNote && noted.live == nil
	}
	outcomes, err := inParallel(keys, fewAtOnce(ctx, a.release.objects, writeOne))
	for i, key := range keys {
		if live := outcomes[i].live; live != nil {
			a.written[key] = &written{member: outcomes[i].member, live: live, isNew: a.applied(key).isUnseen(live)}
			a.members[key] = outcomes[i].member
		}
	}
	return err
}

// leftByHooks returns the set of the objects that hooks have made: those of this run, or those of the last body.
func (a *applier) leftByHooks(ctx context.Context, keys []string) (map[string]bool, error) {
	made := a.hooks.writtenKeys()
	for _, key := range keys {
		if a.members[key] != nil || len(a.prior.Honor) == 0 || hookRank(a.prior.storedDocuments()[key]) == 0 {
			continue
		}
		live, err := a.engine.Metadata(ctx, a.release.objects[key].Ref())
		if err != nil {
			return nil, err
		}
		made[key] = made[key] || isFromHook(live, a.prior.Method) && len(claims.Of(live).Holders) == 0
	}
	return made, nil
}

// isUnseen reports whether no apply has yet seen a member's object through its wait. The member may be nil.
func (m *member) isUnseen(live object.Object) bool {
	return m == nil || m.record.UID() != live.UID() || m.record.Waiting()
}

// claim returns the bundle's claim on one object. One that a hook has made is the bundle's own, and not adopted.
func (a *applier) claim(key string, notesInstall, byHook bool) *engine.Claim {
	claim := a.attempt.claim(a.next.ID, key)
	if byHook {
		claim.Former = []string{a.next.Method.Manager, cmp.Or(a.prior.Method.Manager, a.next.Method.Manager)}
	}
	join := claim.Join
	claim.Join = func(found claims.Claims, exists bool) claims.Claims {
		joined := join(found, exists && !byHook)
		if notesInstall {
			return joined.WithProgress(a.next.ID, claims.Installing)
		}
		return joined
	}
	return claim
}

// outcome is an object that was written. It has no live object if the write was not made.
type outcome struct {
	member *member
	live   object.Object
	// options are those of the write, even of one that was refused.
	options engine.ApplyOptions
}

// acceptUnchanged notes the documents that differ from the last ones only in ways that the cluster does not see.
func (r *Record) acceptUnchanged(all Documents, due map[string]object.Ref) {
	for key, d := range all {
		m := r.members[key]
		if _, isDue := due[key]; m != nil && !isDue {
			m.digest = d.digest
			m.record.DropPlan()
		}
	}
}
