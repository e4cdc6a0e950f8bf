package overlap

import (
	"cmp"
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/claims"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/engine"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// meeting is a resource that may delete an object, and one that wants that object or something within it.
type meeting struct {
	leaver, wanter use
	// leaving are all who let go of the leaver's object.
	leaving []use
	outcome outcome
}

// outcome is what becomes of the wanted object.
type outcome int

const (
	stays outcome = iota
	// missed is an object without data that is gone for a while.
	missed
	lost
)

// isWithin reports whether the wanted object goes with the leaver's, and is not that one itself.
func (m meeting) isWithin() bool {
	return m.wanter.role != MayCreate && !isSame(m.leaver.ref, m.wanter.ref)
}

// threatens reports whether two uses may be at odds, as far as the plans alone say.
func threatens(leaver, wanter use) bool {
	sameBundle := leaver.Bundle != "" && leaver.Bundle == wanter.Bundle
	if !leaver.mayDelete() || wanter.leaves() || sameBundle {
		return false
	}
	switch {
	case wanter.role == MayCreate:
		return leaver.drops() && engine.MayHoldData(leaver.ref) && mayBeSame(leaver.ref, wanter.ref)
	case !isSame(leaver.ref, wanter.ref):
		return threatensContent(leaver, wanter.ref)
	case leaver.role == Replaces:
		// The create is its own second half.
		return wanter.role == Holds
	case leaver.role == MayDelete:
		return wanter.role == Creates
	}
	return true
}

func threatensContent(leaver use, content object.Ref) bool {
	within := leaver.ref.IsContainer() && slices.Contains(placesOf(content), placeOf(leaver.ref))
	if !within || !engine.MayHoldData(content) || leaver.role == MayDelete {
		return false
	}
	looksFirst := leaver.role == DeletesIfEmpty || leaver.role == Shares && leaver.Bundle != ""
	keptForIt := leaver.ref.IsCRD() || content.Kind == "PersistentVolumeClaim" || content.Kind == "StatefulSet" || slices.Contains(leaver.Groups, content.Group())
	return !looksFirst || !keptForIt
}

// examine fills in the outcomes.
func examine(ctx context.Context, connect Connect, meetings []meeting) []meeting {
	var group errgroup.Group
	group.SetLimit(maxExamined)
	for i := range meetings {
		group.Go(func() error {
			meetings[i].outcome = meetings[i].examine(ctx, connect)
			return nil
		})
	}
	_ = group.Wait() // No step returns an error.
	return meetings
}

// maxExamined is as many requests as the cluster client has in flight.
const maxExamined = 32

func (m meeting) examine(ctx context.Context, connect Connect) outcome {
	if !engine.MayHoldData(m.leaver.ref) {
		return m.withoutData()
	}
	eng, err := connect()
	if err != nil {
		return m.withoutEvidence()
	}
	if eng.Ledger().Written(m.leaver.ref) {
		// This is the plan within an apply, as of the old instance under create_before_destroy.
		return stays
	}
	deleted, err := eng.Refresh(ctx, m.leaver.ref)
	wanted := deleted
	if err == nil && m.isWithin() {
		wanted, err = eng.Refresh(ctx, m.wanter.ref)
	}
	if err != nil {
		return m.withoutEvidence()
	}
	return m.decide(deleted, wanted)
}

// decide goes by the live objects, which are nil if they are gone, and the same unless one is within the other.
func (m meeting) decide(deleted, wanted object.Object) outcome {
	switch {
	case deleted == nil, wanted == nil, deleted.Terminating(), m.staysClaimed(deleted):
		return stays
	case m.isWithin() && !contains(deleted, wanted.Ref()):
		return stays
	case engine.HoldsData(wanted):
		return lost
	case m.isWithin() && len(wanted.List("spec", "volumeClaimTemplates")) > 0:
		// A StatefulSet's claims outlive it, but not its Namespace.
		return lost
	}
	return m.withoutData()
}

// staysClaimed reports whether a claim remains when all have left.
func (m meeting) staysClaimed(live object.Object) bool {
	return slices.ContainsFunc(claims.Of(live).Holders, func(holder string) bool {
		isHolder := func(u use) bool {
			// An unknown body is doubted only where something new takes its object.
			doubted := u.role != MayDelete || m.wanter.role != Holds
			return doubted && cmp.Or(u.Bundle, claims.Single) == holder
		}
		// Any bundle may hold an object by its predecessor's claim.
		return holder != claims.Unfinished && !slices.ContainsFunc(m.leaving, isHolder)
	})
}

func contains(container object.Object, ref object.Ref) bool {
	if container.Ref().IsCRD() {
		return container.String("spec", "names", "kind") == ref.Kind
	}
	return container.Ref().Name == ref.Namespace
}

func (m meeting) withoutData() outcome {
	if m.leaver.deletes() && m.wanter.role != MayCreate && !m.isWithin() {
		return missed
	}
	return stays
}

// withoutEvidence takes a delete at its word, and an object that may hold data for one that does.
func (m meeting) withoutEvidence() outcome {
	if m.leaver.role == Shares && m.wanter.role == Holds {
		// The last refresh saw a second claim, and this is most likely it.
		return stays
	}
	return lost
}
