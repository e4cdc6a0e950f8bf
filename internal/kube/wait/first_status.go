package wait

import (
	"context"
	"time"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/builtin"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/notice"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/ready"
)

// A custom resource without a status reads as ready. That is wrong for a new one whose controller
// has not seen it yet, and right for one that no controller reports on. Only time tells them apart.

// FirstStatusTime is how long a new custom resource is given for its first status.
const FirstStatusTime = 10 * time.Second

// LacksStatus reports whether an object is a custom resource that could have a status, and has none.
func (w Waiter) LacksStatus(ctx context.Context, live object.Object) bool {
	ref := live.Ref()
	isCustom := !builtin.IsKubernetesGroup(ref.Group())
	return isCustom && !ready.Reported(live).Done && w.Cluster().HasStatus(ctx, ref.APIVersion, ref.Kind)
}

// FirstStatus returns an object once it has a status, or as it is at the deadline.
// One that has gone is returned as it was given.
func (w Waiter) FirstStatus(ctx context.Context, live object.Object, deadline time.Time) (object.Object, error) {
	short, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	last := live
	err := w.poll(short, live.Ref(), live, "ready", func(current object.Object) ready.Status {
		if current == nil {
			return ready.Done()
		}
		last = current
		return ready.Reported(current)
	})
	if err == nil || short.Err() == nil || ctx.Err() != nil {
		return last, err
	}
	// A wait that shares the deadline with many others may not have had its turn to read.
	current, err := w.Get(ctx, live.Ref())
	if current == nil {
		return last, err
	}
	if !ready.Reported(current).Done {
		notice.Log(ctx, "INFO", "%s: no controller has given it a status, so it counts as ready", live.Ref())
	}
	return current, nil
}
