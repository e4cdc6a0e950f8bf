package engine

import (
	"context"
	"fmt"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/notice"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/ready"
)

// IsTerminating reports whether an object is being deleted, other than a Job that has expired as it should.
func IsTerminating(live object.Object) bool { return live.Terminating() && !ready.Expires(live) }

// WarnIfTerminating is for a refresh. Such an object holds its configuration, so the plan is empty, but not for long.
func WarnIfTerminating(ctx context.Context, live object.Object) {
	if !IsTerminating(live) {
		return
	}
	cause := "Its contents or its grace period hold it back."
	finalizers := live.List("metadata", "finalizers")
	if len(finalizers) > 0 {
		cause = fmt.Sprintf("The finalizers %s hold it back.", object.JSON(finalizers))
	}
	notice.Warn(ctx, "Someone has deleted "+live.Ref().String(),
		"It is still there, but that cannot be undone. "+cause+" Once it is gone, the next apply creates it again.")
}
