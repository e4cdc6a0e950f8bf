package track

import (
	"context"
	"fmt"
	"slices"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/describe"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/notice"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// warnOfStoredVersions names each version that an edit drops from a CRD while objects may be stored in it.
// It is a warning because the status may change before the plan is made again at apply, and the plan's text must not.
func warnOfStoredVersions(ctx context.Context, cluster Cluster, found findings, desired object.Object) {
	ref := desired.Ref()
	if !ref.IsCRD() || !cluster.Known() {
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
				"The edit removes %[1]s, but status.storedVersions lists it, so the server will refuse the edit. First make another "+
					"version the storage version, write each object of this kind again, and take %[1]s out of status.storedVersions.", version))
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
