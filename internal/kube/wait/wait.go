// Package wait reads objects until they are ready, or gone.
package wait

import (
	"context"
	"errors"
	"time"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/cluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/notice"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/ready"
)

// Reader is what a wait needs of the engine.
type Reader interface {
	Get(context.Context, object.Ref) (object.Object, error)
	Metadata(context.Context, object.Ref) (object.Object, error)
	Locate(context.Context, object.Ref) (cluster.Target, error)
	Cluster() *cluster.Client
}

// Waiter waits on one cluster.
type Waiter struct{ Reader }

// On returns the waiter of a cluster.
func On(reader Reader) Waiter { return Waiter{reader} }

// For reads an object until it passes the check, fails it for good, or the context ends.
// It returns the last reading in any case. It needs no right beyond get: a watch only tells
// it when to read.
func (w Waiter) For(ctx context.Context, live object.Object, check ready.Check) (object.Object, error) {
	if check == nil {
		return live, nil
	}
	last := live
	var cause error
	err := w.poll(ctx, live.Ref(), live, "ready", func(current object.Object) (status ready.Status) {
		if current == nil {
			status, cause = w.judgeVanished(ctx, last, check)
			return status
		}
		last = current
		return check(current)
	})
	if err == nil && ready.IsHeldByPause(last) {
		notice.Warn(ctx, "No rollout of "+last.Ref().String(), "It is paused, so its pods keep their old template, and nothing was waited for. "+
			"To roll the change out, set spec.paused to false, or run kubectl rollout resume.")
	}
	if failure, ok := errors.AsType[*Error](err); ok && failure.Ending != Interrupted {
		failure.Cause = cause
		failure.Reason += w.diagnose(ctx, last)
	}
	return last, err
}

// ForName is For on an object that may not exist yet.
func (w Waiter) ForName(ctx context.Context, ref object.Ref, check ready.Check) (object.Object, error) {
	live, err := w.Get(ctx, ref)
	if err != nil {
		return nil, err
	}
	err = w.poll(ctx, ref, live, "ready", func(current object.Object) ready.Status {
		live = current
		if current == nil {
			return ready.Waiting("%s", cluster.ErrMissing)
		}
		return check(current)
	})
	return live, err
}

// Gone waits until an object has been deleted.
func (w Waiter) Gone(ctx context.Context, ref object.Ref, live object.Object) error {
	return w.poll(ctx, ref, live, "gone", func(current object.Object) ready.Status {
		if current.UID() != live.UID() {
			return ready.Done()
		}
		return ready.Waiting("%s", ready.Holders(current))
	})
}

// poll is the loop behind every wait. It starts from the given reading, so an object that is
// already there costs no request. It gives the check nil while the object does not exist.
func (w Waiter) poll(ctx context.Context, ref object.Ref, live object.Object, goal string, check ready.Check) error {
	started := time.Now()
	reads := pace{Waiter: w, ref: ref, pause: cluster.PollPause()}
	defer reads.stop()
	var reason string
	fail := func(ending Ending) error {
		return cluster.About(ref, &Error{Goal: goal, Ending: ending, Waited: time.Since(started), Reason: reason})
	}
	for {
		status := check(live)
		if status.Done {
			return nil
		}
		if status.Reason != reason {
			reason = status.Reason
			notice.Log(ctx, "INFO", "%s: waiting until it is %s: %s", ref, goal, reason)
		}
		if status.Failed && live == nil {
			return fail(Deleted)
		}
		if status.Failed {
			return fail(Hopeless)
		}
		if err := reads.next(ctx, live); err != nil {
			return fail(EndingOf(ctx))
		}
		current, err := w.reread(ctx, ref, live)
		if err != nil && ctx.Err() != nil {
			return fail(EndingOf(ctx))
		}
		if err != nil {
			return err
		}
		live = current
	}
}

// EndingOf says why a context has ended.
func EndingOf(ctx context.Context) Ending {
	if errors.Is(ctx.Err(), context.Canceled) {
		return Interrupted
	}
	return TimedOut
}

// reread fetches a CRD whole only if it has changed: encoding a large one keeps the server from establishing it.
func (w Waiter) reread(ctx context.Context, ref object.Ref, last object.Object) (object.Object, error) {
	if ref.IsCRD() && last != nil {
		head, err := w.Metadata(ctx, ref)
		if err != nil || head.ResourceVersion() == last.ResourceVersion() {
			return last, err
		}
	}
	return w.Get(ctx, ref)
}
