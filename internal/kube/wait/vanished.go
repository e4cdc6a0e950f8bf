package wait

import (
	"context"
	"maps"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/cluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/notice"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/ready"
)

// eventAttempts is how often the events of a Job are read. They are written a moment after what they report.
const eventAttempts = 4

// endingEvents maps the reason of a Job's last event to the condition that comes with it.
var endingEvents = map[string]string{
	"Completed":                "Complete",
	"BackoffLimitExceeded":     "Failed",
	"DeadlineExceeded":         "Failed",
	"PodFailurePolicy":         "Failed",
	"FailedIndexes":            "Failed",
	"MaxFailedIndexesExceeded": "Failed",
}

// judgeVanished ends the wait for an object that has gone since its last reading.
// A Job may be deleted the moment it ends, whether it succeeded or not, so its end is looked up.
func (w Waiter) judgeVanished(ctx context.Context, last object.Object, check ready.Check) (status ready.Status, cause error) {
	if last.Ref().GroupKind() != "Job.batch" {
		return ready.Failed("it was deleted"), nil
	}
	final := w.finalState(ctx, last)
	switch {
	case final == nil:
		return ready.Failed("it was deleted, and nothing tells whether it had succeeded. " +
			"Raise its ttlSecondsAfterFinished, or grant the right to watch Jobs or to list events"), nil
	case !hasEnded(final):
		return ready.Failed("%s", ErrDeletedUnfinished), ErrDeletedUnfinished
	case check(final).Done:
		return ready.Done(), nil
	}
	return ready.JobComplete(final), nil
}

func hasEnded(job object.Object) bool {
	status := ready.JobComplete(job)
	return status.Done || status.Failed
}

// finalState returns a Job as it was when it went, or nil if that cannot be known.
func (w Waiter) finalState(ctx context.Context, last object.Object) object.Object {
	if hasEnded(last) {
		return last
	}
	final, err := w.replay(ctx, last)
	if err != nil {
		notice.Log(ctx, "INFO", "%s: its last state cannot be read, so its events decide: %s", last.Ref(), err)
		return w.endByEvents(ctx, last)
	}
	return final
}

func (w Waiter) replay(ctx context.Context, last object.Object) (object.Object, error) {
	target, err := w.Locate(ctx, last.Ref())
	if err != nil {
		return nil, err
	}
	return w.Cluster().LastState(ctx, target, last)
}

// endByEvents returns a Job with the condition that its events imply, or nil if they imply none.
func (w Waiter) endByEvents(ctx context.Context, last object.Object) object.Object {
	pause := cluster.PollPause()
	for range eventAttempts {
		// The reasons cannot be selected together, and a Job has an event for each of its pods.
		for _, selector := range []string{"reason=Completed", "type=Warning"} {
			query := cluster.Query{Fields: selector + ",involvedObject.uid=" + last.UID()}
			for _, event := range w.related(ctx, "Event", last, query) {
				if ending := endingEvents[event.String("reason")]; ending != "" {
					return withEnding(last, ending, event)
				}
			}
		}
		if err := pause.Wait(ctx); err != nil {
			return nil
		}
	}
	return nil
}

func withEnding(job object.Object, ending string, event object.Object) object.Object {
	condition := map[string]any{"type": ending, "status": "True", "reason": event.String("reason"), "message": event.String("message")}
	ended := maps.Clone(job)
	ended["status"] = map[string]any{"conditions": []any{condition}}
	return ended
}
