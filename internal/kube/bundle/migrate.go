package bundle

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/builtin"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/cluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/describe"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/engine"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/migration"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/notice"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/track"
)

// checkedMigration returns what must precede the write of a CRD, or nil. It only reads.
func checkedMigration(ctx context.Context, eng *engine.Engine, d Document) (*migration.Migration, error) {
	live, err := eng.Get(ctx, d.Ref())
	if err != nil || live == nil {
		return nil, err
	}
	due, err := migration.Between(live, d.Decode())
	if err != nil || due == nil {
		return nil, err
	}
	return due, due.Check(ctx, eng.Cluster())
}

// planMigrations names the migrations of the CRDs that are due, and refuses those that would lose data.
func (r *Record) planMigrations(ctx context.Context, cluster track.Cluster, plan *Plan, all Documents, verdicts map[string]track.Verdict, next, prior Spec) error {
	if !next.MigrateStoredVersions {
		return nil
	}
	keys := slices.DeleteFunc(slices.Clone(r.due), func(key string) bool { return !all[key].Ref().IsCRD() })
	stored, err := inParallel(keys, fewAtOnce(ctx, all, func(key string) ([]string, error) {
		return droppedStoredVersions(ctx, cluster, all[key])
	}))
	if err != nil {
		return err
	}
	for i, key := range keys {
		m, verdict := r.applied(key), verdicts[key]
		// The lines must read the same when Terraform plans again at apply, so they go by the two bodies where they can.
		edited := m.droppedVersions(all[key], prior)
		switch {
		case len(edited) > 0:
			verdict.Notes = append(verdict.Notes, migrationLine(edited))
		case len(stored[i]) == 0:
		case m == nil:
			notice.Warn(ctx, "A bundle migrates the objects of "+all[key].Ref().Scoped(false).String(), migrationLine(stored[i]))
		default:
			verdict.Notes = append(verdict.Notes, migrationLine(stored[i]))
			plan.Unstable = true
		}
		verdicts[key] = verdict
	}
	return nil
}

func migrationLine(dropped []string) string {
	return fmt.Sprintf("Its objects are migrated first, if status.storedVersions lists %s.", strings.Join(dropped, " or "))
}

// droppedStoredVersions finds nothing while the cluster is unknown. The apply checks again.
func droppedStoredVersions(ctx context.Context, connection track.Cluster, d Document) ([]string, error) {
	if !connection.Known() {
		return nil, nil
	}
	eng, err := connection.Engine()
	if err != nil {
		return nil, err
	}
	due, err := checkedMigration(ctx, eng, d)
	if due == nil {
		return nil, err
	}
	if cluster.IsForbidden(err) {
		// A plan may have fewer rights than its apply.
		return due.Dropped, nil
	}
	return due.Dropped, err
}

// droppedVersions returns the versions that a CRD's document has lost since the last apply, as far as state tells. The member may be nil.
func (m *member) droppedVersions(d Document, prior Spec) []string {
	if m == nil || m.digest == d.digest {
		return nil
	}
	last, _ := prior.bodyOf(m).Load() // Without it, the cluster tells.
	return describe.DroppedVersions(last, d.Decode())
}

// writeMigrating writes a CRD, after the migration that it needs.
func writeMigrating(ctx context.Context, cluster track.Cluster, old *member, d Document, next, prior Spec, claim *engine.Claim) (outcome, error) {
	eng, err := cluster.Engine()
	if err != nil {
		return outcome{}, err
	}
	due, err := checkedMigration(ctx, eng, d)
	if err != nil {
		return outcome{}, err
	}
	// If a later step fails, state has the intermediate CRD as the applied one, so the next plan finds the edit again.
	var halfway outcome
	if due != nil && due.Intermediate != nil {
		intermediate := d.holding(due.Intermediate)
		during := next
		during.Documents = func() (Documents, error) { return Documents{builtin.Key(d.Ref()): intermediate}, nil }
		halfway, err = writeOrReplace(ctx, cluster, old, intermediate, during, prior, claim)
		if err != nil {
			return halfway, err
		}
		old = halfway.member
		prior = during
	}
	if due != nil {
		err = due.Run(ctx, eng, migration.SpreadTime)
		if err != nil {
			return halfway, err
		}
	}
	written, err := writeOrReplace(ctx, cluster, old, d, next, prior, claim)
	if written.live == nil {
		return halfway, err
	}
	return written, err
}
