package bundle

import (
	"context"
	"maps"
	"slices"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/claims"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/engine"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/track"
)

// Delete lets go of the bundle's objects, and removes those that nobody else holds.
func (r *Record) Delete(ctx context.Context, cluster track.Cluster, stored Spec) error {
	eng, err := cluster.Engine()
	if err != nil {
		return err
	}
	stored = r.recall(stored, stored)
	removal := r.newRemover(eng, stored, func(ref object.Ref) bool { return !stored.spares(ref) })
	finish := eng.Ledger().StartUninstall(slices.Collect(maps.Values(r.refs())))
	last, pending, err := removal.pendingHooks(ctx)
	ends := err == nil && r.isUninstalledBy(stored) && !pending.livesOn
	defer func() { finish(ends) }()
	if err != nil {
		return err
	}
	if r.creating {
		err = r.handOver(ctx, eng, stored)
		if err != nil {
			return err
		}
		removal = r.newRemover(eng, stored, stored.prunes)
	}
	hooks := r.newHookRunner(eng, stored, last.objects)
	err = hooks.runPhase(ctx, preDelete, pending.before)
	if err != nil {
		ends = false
		return withFailure(err, ErrDeleteHook)
	}
	return removal.destroy(ctx, hooks, pending)
}

// remover takes objects out of a record, and deletes those that it is told to.
type remover struct {
	*Record
	engine   *engine.Engine
	spec     Spec
	deletes  func(object.Ref) bool
	contents *contents
}

func (r *Record) newRemover(eng *engine.Engine, spec Spec, deletes func(object.Ref) bool) remover {
	return remover{Record: r, engine: eng, spec: spec, deletes: deletes, contents: r.newContents(eng, spec)}
}

// inRemovalOrder returns the batches in reverse, with Namespaces and CRDs last whatever their waves.
func (r *Record) inRemovalOrder(refs map[string]object.Ref) []batch {
	waves := maps.Clone(r.waves)
	maps.DeleteFunc(waves, func(key string, _ int) bool { return refs[key].IsContainer() })
	batches := inBatches(refs, waves)
	slices.Reverse(batches)
	return batches
}

// remove ends each stage before the next begins: a custom resource needs its operator to finish.
func (r remover) remove(ctx context.Context, refs map[string]object.Ref) error {
	batches := r.inRemovalOrder(refs)
	for at, each := range batches {
		var later []object.Ref
		for _, key := range keysOf(batches[at+1:]) {
			if r.deletes(refs[key]) {
				later = append(later, refs[key])
			}
		}
		options := r.spec.deletion(each.stage, later)
		// The note of a destroy must outlast the other objects.
		hasNote := func(key string) bool { return r.members[key].record.Progress() != "" }
		others := slices.DeleteFunc(slices.Clone(each.keys), hasNote)
		noted := slices.DeleteFunc(each.keys, func(key string) bool { return !hasNote(key) })
		for _, keys := range [][]string{others, noted} {
			err := r.removeAll(ctx, keys, options)
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// removeAll removes members side by side, whether or not some fail.
func (r remover) removeAll(ctx context.Context, keys []string, options engine.DeleteOptions) error {
	done, err := inParallel(keys, func(key string) (bool, error) {
		err := r.removeOne(ctx, r.members[key], options)
		return err == nil, err
	})
	for i, key := range keys {
		if done[i] {
			delete(r.members, key)
		}
	}
	return err
}

func (r remover) removeOne(ctx context.Context, m *member, options engine.DeleteOptions) error {
	ref := m.ref
	if !r.deletes(ref) {
		change, err := r.engine.Remark(ctx, ref, func(found claims.Claims) claims.Claims { return found.Leave(r.spec.ID) })
		if change.After != nil {
			r.contents.noteStaying(m)
		}
		return err
	}
	options.SharedWith = m.record.SharedWith()
	if r.spec.looksInto(ref) {
		options.Keep = func(ctx context.Context, live object.Object) string {
			reason := r.contents.reasonToKeep(ctx, ref, claims.Of(live).As(r.spec.ID).Adopted(r.spec.ID))
			if reason == "" {
				return ""
			}
			return reason + ", so it stays in the cluster. Delete it with kubectl if it should go."
		}
	}
	stays, err := r.engine.Release(ctx, ref, options)
	if stays {
		r.contents.noteStaying(m)
	}
	return err
}

// deletion returns how the objects of a stage are deleted, given those that go after them.
// It names no UID: an object that was restored from a backup has a new one, and is known by its mark.
func (s Spec) deletion(at stage, later []object.Ref) engine.DeleteOptions {
	options := s.Deletion
	options.Holder = s.ID
	options.OnlyCreated = s.Unfinished
	options.Wait = options.Wait || len(later) > 0
	operatorBeforeCRDs := at == stageWorkloads && slices.ContainsFunc(later, object.Ref.IsCRD)
	if operatorBeforeCRDs && options.Propagation == "Background" {
		// A workload is gone at once, but its pods are the operator.
		options.Propagation = "Foreground"
	}
	return options
}
