package bundle

import (
	"context"
	"maps"
	"slices"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/track"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/visit"
)

// Refresh looks at every member, notes its drift, and forgets those that are gone.
func (r *Record) Refresh(ctx context.Context, cluster track.Cluster, stored Spec) error {
	if visit.PlaceOf(ctx).Elsewhere() {
		r.startOver()
	}
	stored.secrets = secretsOf(stored)
	// In the map's random order the reads spread over all collections, whose lists then load side by side.
	keys := slices.Collect(maps.Keys(r.members))
	observations, err := inParallel(keys, func(key string) (track.Observation, error) {
		m := r.members[key]
		before := m.record.Stored()
		seen, err := m.record.Refresh(ctx, cluster, stored.bodyOf(m), track.Judge{})
		// Terraform takes any change of private state for drift, in plan -refresh-only -detailed-exitcode.
		m.record.KeepIfNoNews(before)
		m.observeJob(seen)
		m.recoverSpared(stored)
		// The live object is let go, or all of them would be in memory at once.
		return track.Observation{Gone: seen.Gone}, err
	})
	for i, key := range keys {
		if observations[i].Gone && !r.members[key].hasRun() {
			r.gone = append(r.gone, r.members[key].ref.ID())
			delete(r.members, key)
			r.incomplete = true
		}
	}
	if err != nil {
		return err
	}
	return r.findAdded(ctx, cluster, stored.ID)
}
