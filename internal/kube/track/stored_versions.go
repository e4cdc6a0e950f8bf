package track

import (
	"context"
	"fmt"
	"slices"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/describe"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/notice"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// MigrationAdvice is the next step for a CRD that drops a stored version.
const MigrationAdvice = "Apply the CRD with kubectl_manifests and migrate_stored_versions = true. Or first make another version " +
	"the storage version, write each object of this kind again, and take the old version out of status.storedVersions."

// warnOfStoredVersions names each version that an edit drops from a CRD while objects may be stored in it.
// It is a warning because another resource may migrate the objects earlier in the same apply, and a refusal loses nothing.
func warnOfStoredVersions(ctx context.Context, cluster Cluster, p Proposal, found findings, desired object.Object) {
	ref := desired.Ref().Scoped(false)
	if !ref.IsCRD() || p.Migrates || !cluster.Known() {
		return
	}
	dropped := describe.DroppedVersions(found.old, desired)
	if len(dropped) == 0 {
		return
	}
	live, err := found.live(ctx, cluster, ref)
	if err != nil {
		notice.Warn(ctx, "Cannot read the stored versions of "+ref.String(), fmt.Sprintf(
			"The edit removes a version. The server will refuse it if status.storedVersions lists that version. Reading the status failed: %s", err))
		return
	}
	for _, version := range dropped {
		if slices.Contains(live.List("status", "storedVersions"), any(version)) {
			notice.Warn(ctx, fmt.Sprintf("Version %s of %s is still stored", version, ref), fmt.Sprintf(
				"The edit removes %[1]s, but status.storedVersions lists it, so the server will refuse the edit. %[2]s", version, MigrationAdvice))
		}
	}
}

// live returns the object in the cluster, with no request if the survey has just read it.
func (f findings) live(ctx context.Context, cluster Cluster, ref object.Ref) (object.Object, error) {
	if f.fromCluster {
		return f.old, nil
	}
	eng, err := cluster.Engine()
	if err != nil {
		return nil, err
	}
	return eng.Get(ctx, ref)
}
