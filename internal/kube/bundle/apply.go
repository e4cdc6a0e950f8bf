package bundle

import (
	"context"
	"maps"
	"slices"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/builtin"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/engine"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/notice"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/ready"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/track"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/visit"
)

// Apply writes what the plan found due, prunes, and waits. Whatever fails, the record says what
// was done. The waits come last, since a workload may need an object of a later stage to become ready.
func (r *Record) Apply(ctx context.Context, cluster track.Cluster, next, prior Spec) error {
	return r.apply(ctx, cluster, next, prior, nil)
}

// apply is given an attempt for the bundle's first apply, and else nil.
func (r *Record) apply(ctx context.Context, cluster track.Cluster, next, prior Spec, first *attempt) error {
	eng, err := cluster.Engine()
	if err != nil {
		return err
	}
	sorted, err := next.schedule()
	if err != nil {
		return err
	}
	if first == nil && visit.PlaceOf(ctx).Elsewhere() {
		// The plan may have been made on the old cluster.
		r.startOver()
		r.due = slices.Collect(maps.Keys(sorted.objects))
	}
	hookKeys := sorted.hookKeys()
	if sorted.release == r.released {
		// A repair is no release.
		sorted.hooks = nil
	}
	a := &applier{
		hookKeys: hookKeys,
		Record:   r,
		cluster:  cluster,
		engine:   eng,
		next:     next,
		prior:    prior,
		attempt:  first,
		sorted:   sorted,
		hooks:    r.newHookRunner(eng, next),
		written:  map[string]object.Object{},
	}
	err = a.run(ctx)
	if err == nil {
		r.released = sorted.release
		r.uninstalled = false
		r.waves = sorted.waves
		return nil
	}
	if len(sorted.hooks) > 0 {
		// Some hooks may have run, so going back to the last release is a release too.
		r.released = ""
	}
	if failure := sorted.at(onFailure); len(failure) > 0 && ctx.Err() == nil {
		also := a.hooks.run(ctx, failure)
		if also != nil {
			notice.Warn(ctx, "A SyncFail hook failed", also.Error())
		}
	}
	// The members that have left the body keep their waves until they are pruned.
	r.waves = maps.Collect(maps.All(r.waves))
	maps.Copy(r.waves, sorted.waves)
	return err
}

// applier is one apply of a bundle.
type applier struct {
	*Record
	cluster     track.Cluster
	engine      *engine.Engine
	next, prior Spec
	attempt     *attempt
	sorted      schedule
	hooks       hookRunner
	// hookKeys has all the hooks, whether or not this apply runs them.
	hookKeys map[string]bool
	// written holds the server's answer for each object so far.
	written map[string]object.Object
}

func (a *applier) run(ctx context.Context) error {
	all := a.sorted.objects
	a.rekey(all)
	before, after, err := a.phases(ctx)
	if err != nil {
		return err
	}
	carrier, err := a.noteAdding(ctx)
	if err != nil {
		return err
	}
	err = a.writeDue(ctx, before)
	if err != nil {
		return err
	}
	a.incomplete = false
	err = a.prune(ctx)
	if err != nil {
		return err
	}
	err = a.awaitWritten(ctx)
	if err != nil {
		return err
	}
	err = a.hooks.run(ctx, a.sorted.at(after))
	if err != nil {
		return err
	}
	return a.clearAdding(ctx, carrier)
}

// prune lets go of the members that have left the body.
func (a *applier) prune(ctx context.Context) error {
	pruning := a.recall(a.next, a.prior)
	pruning.Unfinished = a.prior.Unfinished
	leaving := a.leaving(a.sorted.objects)
	if a.attempt != nil {
		err := a.putOff(ctx, pruning, leaving)
		if err != nil {
			return err
		}
	}
	// An object that has become a hook is still in the body.
	prunes := func(ref object.Ref) bool { return pruning.prunes(ref) && !a.hookKeys[builtin.Key(ref)] }
	return a.newRemover(a.engine, pruning, prunes).remove(ctx, leaving)
}

// phases tells an install from an upgrade.
func (a *applier) phases(ctx context.Context) (before, after phase, err error) {
	upgrades := !a.prior.Unfinished && !a.uninstalled
	if !upgrades && len(a.sorted.hooks) > 0 {
		upgrades, err = installedByHelm(ctx, a.engine, a.sorted.objects)
	}
	if upgrades {
		return preUpgrade, postUpgrade, err
	}
	return preInstall, postInstall, err
}

// writeDue writes wave by wave. The first hooks run once their Namespaces and CRDs are there.
func (a *applier) writeDue(ctx context.Context, before phase) error {
	due := map[string]object.Ref{}
	for _, key := range a.due {
		due[key] = a.sorted.objects[key].Ref()
	}
	a.acceptUnchanged(a.sorted.objects, due)
	ctx = engine.WaitTogether(ctx)
	batches := inBatches(due, a.sorted.waves)
	err := a.writeWave(ctx, batches, definitionsWave)
	if err != nil {
		return err
	}
	err = a.hooks.run(ctx, a.sorted.at(before))
	if err != nil {
		return err
	}
	waves := a.sorted.wavesOf(batches)
	for i, wave := range waves {
		err = a.writeWave(ctx, batches, wave)
		if err != nil {
			return err
		}
		err = a.hooks.run(ctx, slices.DeleteFunc(a.sorted.at(withWave), func(h hook) bool { return h.weight != wave }))
		if err != nil || i == len(waves)-1 {
			return err
		}
		err = a.awaitWave(ctx, batches, wave)
		if err != nil {
			return err
		}
	}
	return nil
}

// writeWave writes stage by stage, and stops after the first stage with a failure.
func (a *applier) writeWave(ctx context.Context, batches []batch, wave int) error {
	for _, each := range inWave(batches, wave) {
		err := a.writeBatch(ctx, each.keys)
		if err != nil {
			return err
		}
	}
	return nil
}

func (a *applier) writeBatch(ctx context.Context, keys []string) error {
	way := a.newCollisionPruner(a.engine, a.sorted.objects, a.next, a.prior)
	writeOne := func(key string) (outcome, error) {
		d := a.sorted.objects[key]
		send := func() (outcome, error) {
			return write(ctx, a.cluster, a.applied(key), d, a.next, a.prior, a.attempt.claim(a.next.ID, key))
		}
		return way.write(ctx, d, func() (outcome, error) { return a.attempt.write(ctx, key, send) })
	}
	if a.attempt != nil && slices.Contains(keys, a.attempt.first) {
		writeOne = firstOf(a.attempt.first, writeOne)
	}
	outcomes, err := inParallel(keys, fewAtOnce(ctx, a.sorted.objects, writeOne))
	for i, key := range keys {
		if outcomes[i].live != nil {
			a.members[key] = outcomes[i].member
			a.written[key] = outcomes[i].live
		}
	}
	return err
}

// awaitWave holds the next wave back until this one is healthy, which for a Job means that it has succeeded.
func (a *applier) awaitWave(ctx context.Context, batches []batch, wave int) error {
	_, err := inParallel(keysOf(inWave(batches, wave)), func(key string) (struct{}, error) {
		document := a.sorted.objects[key].head.Object
		if a.written[key] == nil || !a.next.settingsFor(document).WaitUntilReady {
			return struct{}{}, nil
		}
		check := ready.Current
		if document.Ref().GroupKind() == "Job.batch" {
			check = ready.UnlessSuspended(ready.JobComplete)
		}
		return struct{}{}, a.members[key].waitUntil(ctx, a.engine, a.written[key], check)
	})
	return err
}

func (a *applier) awaitWritten(ctx context.Context) error {
	_, err := inParallel(slices.Sorted(maps.Keys(a.written)), func(key string) (struct{}, error) {
		return struct{}{}, a.members[key].await(ctx, a.engine, a.written[key])
	})
	return err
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
