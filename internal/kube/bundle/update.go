package bundle

import (
	"context"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/track"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/visit"
)

// Update applies the plan of a bundle that has state: it is Apply with the restarts around it.
// Whatever fails, the record says what was done.
func (r *Record) Update(ctx context.Context, cluster track.Cluster, next, prior Spec) error {
	if visit.PlaceOf(ctx).Elsewhere() {
		// The plan may have been made on the old cluster. On this one, every pod is new.
		return r.Apply(ctx, cluster, next, prior)
	}
	eng, err := cluster.Engine()
	if err != nil {
		return err
	}
	defer r.noteNamespaces(next.storedDocuments())
	last := r.restarting(restartLast)
	err = r.markRestarts(ctx, eng, next.ID)
	if err != nil {
		return err
	}
	err = r.Apply(ctx, cluster, next, prior)
	if err != nil {
		return err
	}
	return r.restartAndAwait(ctx, eng, last, next.ID)
}
