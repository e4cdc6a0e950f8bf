package bundle

import (
	"context"
	"maps"
	"slices"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/claims"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/cluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/engine"
)

// Terraform stores nothing of a run that is killed. So a run notes on one of its objects what the next must know:
// where it adds objects, and that an install or a destroy is under way. It removes its notes once it has succeeded.

// note changes the marks of the members that have a note of progress, and of the first carrier that can be written.
func (r *Record) note(ctx context.Context, eng *engine.Engine, id string, carriers []string, change func(claims.Claims) claims.Claims) error {
	for _, m := range r.members {
		if m.record.Progress() == "" {
			continue
		}
		_, err := m.remark(ctx, eng, id, change)
		if err != nil {
			return err
		}
	}
	for _, key := range carriers[:min(len(carriers), parallelism)] {
		// Any other member will do where this one is gone, or a policy keeps it from being changed.
		isNoted, err := r.members[key].remark(ctx, eng, id, change)
		if isNoted || cluster.IsTransient(err) || ctx.Err() != nil {
			return err
		}
	}
	return nil
}

// remark reports whether the object has the changed marks.
func (m *member) remark(ctx context.Context, eng *engine.Engine, id string, change func(claims.Claims) claims.Claims) (bool, error) {
	changed, err := eng.Remark(ctx, m.ref, change)
	if err != nil {
		return false, err
	}
	m.record.Remarked(id, changed)
	return changed.After != nil, nil
}

// noteStart is for an update. A first apply has no members, so its note goes with its first write.
func (a *applier) noteStart(ctx context.Context) error {
	places := a.addedPlaces()
	if a.attempt != nil || len(places) == 0 && a.occasion != install {
		return nil
	}
	return a.note(ctx, a.engine, a.next.ID, a.carriers(), func(found claims.Claims) claims.Claims {
		if len(places) > 0 {
			found = found.WithAdding(a.next.ID, places)
		}
		if a.occasion == install {
			found = found.WithProgress(a.next.ID, claims.Installing)
		}
		return found
	})
}

// carriers returns the members in the order in which they may take a note.
// Those that stay come first, and then those that are quick to write.
func (a *applier) carriers() []string {
	hookKeys := a.release.becameHooks()
	rank := func(key string) int {
		_, stays := a.release.objects[key]
		switch m := a.members[key]; {
		case !stays, m.expires, hookKeys[key]:
			return 2
		case m.large, m.ref.GroupKind() == "Deployment.apps":
			return 1
		}
		return 0
	}
	keys := slices.Sorted(maps.Keys(a.members))
	slices.SortStableFunc(keys, func(first, second string) int { return rank(first) - rank(second) })
	return keys
}

// clearNotes removes this apply's notes, and those of earlier runs.
func (a *applier) clearNotes(ctx context.Context) error {
	for _, m := range a.members {
		if len(m.record.Adding()) == 0 && m.record.Progress() == "" {
			continue
		}
		_, err := m.remark(ctx, a.engine, a.next.ID, func(found claims.Claims) claims.Claims {
			return found.WithAdding(a.next.ID, nil).WithProgress(a.next.ID, "")
		})
		if err != nil {
			return err
		}
	}
	return nil
}
