package bundle

import (
	"context"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/track"
)

// Update applies the plan of a bundle that has state. Whatever fails, the record says what was done.
func (r *Record) Update(ctx context.Context, cluster track.Cluster, next, prior Spec) error {
	defer r.noteNamespaces(next.storedDocuments())
	return r.Apply(ctx, cluster, next, prior)
}
