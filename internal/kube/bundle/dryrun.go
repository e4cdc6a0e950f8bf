package bundle

import (
	"context"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/track"
)

// dryRun sends each object that is due as a dry run, and warns of those that fail.
func (r *Record) dryRun(ctx context.Context, cluster track.Cluster, all map[string]Document, next, prior Spec) {
	// No step returns an error.
	_, _ = inParallel(r.due, fewAtOnce(ctx, all, func(key string) (struct{}, error) {
		sent := all[key].Decode()
		record := &track.Record{}
		trial := track.Trial{Sent: sent, Options: next.options(sent, next.method()), Migrates: next.MigrateStoredVersions}
		if m := r.applied(key); m != nil {
			record = m.record
			trial.Old = new(prior.bodyOf(m))
			trial.Options = next.options(sent, m.method)
		}
		record.DryRun(ctx, cluster, trial)
		return struct{}{}, nil
	}))
}
