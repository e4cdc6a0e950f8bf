package bundle

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/builtin"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/cluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/engine"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/track"
)

// Create is Apply for a bundle that has no state.
func (r *Record) Create(ctx context.Context, connection track.Cluster, next Spec) error {
	eng, err := connection.Engine()
	if err != nil {
		return err
	}
	wanted, err := next.release()
	if err != nil {
		return err
	}
	r.inherit(eng.Ledger().Handovers(), wanted.objects)
	first := newAttempt(eng, next.ID, wanted)
	running, stop := context.WithCancel(ctx)
	var answering sync.WaitGroup
	answering.Go(func() { first.answer(running) })
	err = r.apply(ctx, connection, next, Spec{Unfinished: true}, first)
	stop()
	answering.Wait()
	if err == nil {
		return first.finish(ctx, r)
	}
	for _, ref := range first.inherited {
		if r.members[builtin.Key(ref)] == nil {
			r.addUnapplied(ref)
		}
	}
	cleanup, cancel := cluster.CleanupContext(ctx)
	defer cancel()
	_ = first.finish(cleanup, r) // The failure that matters is the first.
	return err
}

// inherit makes members of what a predecessor has handed over, so that it is not orphaned if this apply fails early.
func (r *Record) inherit(handovers []engine.Handover, all Documents) {
	names := make(map[string]bool, len(all))
	for _, d := range all {
		names[d.Ref().Scoped(false).Key()] = true
	}
	inBody := func(ref object.Ref) bool {
		_, found := all[builtin.Key(ref)]
		return found || ref.Namespace == "" && names[ref.Scoped(false).Key()]
	}
	// A Namespace or a CRD in common does not show that a handover is for this bundle.
	provesOurs := func(ref object.Ref) bool { return inBody(ref) && !ref.IsContainer() }
	body := digestOfKeys(slices.Collect(maps.Keys(all)))
	for _, handover := range handovers {
		ours := handover.Body == body || handover.Body == "" && slices.ContainsFunc(handover.Objects, provesOurs)
		for _, ref := range handover.Objects {
			if ours || inBody(ref) {
				r.addUnapplied(ref)
			}
		}
		r.inheritRuns(handover.Runs, all)
	}
}

// addUnapplied makes a member of an object that this attempt has not written. Its scope must be resolved.
func (r *Record) addUnapplied(ref object.Ref) {
	r.members[builtin.Key(ref)] = &member{ref: ref, record: track.Open(track.Stored{Namespaced: new(ref.Namespace != "")})}
}
