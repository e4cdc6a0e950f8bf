package bundle

import (
	"context"
	"errors"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/engine"
)

// This file checks a plan's choice of hooks against what has happened since.

// ErrReleaseGone stops an apply whose plan has counted on a release that is no longer there.
var ErrReleaseGone = errors.New("the plan was made for an installed release, and none of the objects that show one is left in the cluster. " +
	"Nothing was written. Plan again with a refresh, and apply: that is an install, with its hooks")

// settleOccasion leaves the record with the occasion that the apply follows.
func (r *Record) settleOccasion(ctx context.Context, eng *engine.Engine, next release, spec, prior Spec) error {
	if len(next.hooks) == 0 {
		return nil
	}
	// What another resource of this run has just made is no evidence.
	marksOf := asThisRunFoundIt(eng)
	hasInherited := r.creating && len(r.members) > 0
	if hasInherited {
		// Only the marks that a predecessor has handed over say whether its first apply had failed.
		marksOf = asItIs(eng)
	}
	if r.occasion == undecided || r.occasion == upgrade && hasInherited {
		found, err := next.find(ctx, marksOf, spec, prior)
		if err != nil {
			return err
		}
		r.occasion = found.occasion
	}
	if r.creating {
		ended, err := next.awaitUninstall(ctx, eng, spec)
		if ended {
			r.occasion = install
		}
		return err
	}
	if r.occasion == upgrade || r.occasion == repair && len(r.due) > 0 {
		return r.checkStillThere(ctx, eng, r.witnessesSeen(next, prior))
	}
	return nil
}

// awaitUninstall waits while this run destroys a bundle with some of the same objects. It reports whether that was this release.
func (r release) awaitUninstall(ctx context.Context, eng *engine.Engine, spec Spec) (bool, error) {
	witnesses := r.ownWitnesses(spec)
	uninstalled := 0
	for _, key := range witnesses {
		ended, err := eng.Ledger().AwaitUninstall(ctx, r.objects[key].Ref())
		if err != nil {
			return false, err
		}
		if ended {
			uninstalled++
		}
	}
	return 2*uninstalled > len(witnesses), nil
}

// checkStillThere mostly takes one read. Without it, a namespace that the same apply replaces would get objects and no install hooks.
func (r *Record) checkStillThere(ctx context.Context, eng *engine.Engine, witnesses []string) error {
	for _, key := range witnesses {
		live, err := eng.Metadata(ctx, r.members[key].ref)
		if err != nil || live != nil && !live.Terminating() {
			return err
		}
	}
	if len(witnesses) == 0 {
		// The cluster has decided the occasion, and not state.
		return nil
	}
	return ErrReleaseGone
}
