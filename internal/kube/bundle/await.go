package bundle

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/engine"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/ready"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/wait"
)

// awaited is the wait for one object or hook.
type awaited struct {
	live object.Object
	// isNew says that no controller may have seen the object yet.
	isNew bool
	// until waits, starting from a reading.
	until func(context.Context, object.Object) error
}

// awaitAll waits for objects side by side. New custom resources without a status come last, since their controller
// may be among the others. They share one time for their first status, and are then judged by it.
func awaitAll(ctx context.Context, eng *engine.Engine, all []awaited) error {
	waiter := wait.On(eng)
	var reporting, silent []awaited
	for _, each := range all {
		if each.isNew && waiter.LacksStatus(ctx, each.live) {
			silent = append(silent, each)
		} else {
			reporting = append(reporting, each)
		}
	}
	_, err := inParallel(reporting, func(each awaited) (struct{}, error) {
		return struct{}{}, each.until(ctx, each.live)
	})
	if err != nil {
		return err
	}
	deadline := time.Now().Add(wait.FirstStatusTime)
	_, err = inParallel(silent, func(each awaited) (struct{}, error) {
		live, err := waiter.FirstStatus(ctx, each.live, deadline)
		if err != nil {
			return struct{}{}, err
		}
		return struct{}{}, each.until(ctx, live)
	})
	return err
}

// written is an object that this apply has written.
type written struct {
	member *member
	// live is its last reading.
	live  object.Object
	isNew bool
}

// waitFor returns the wait for a check, which may be nil. The next wait starts where this one has ended.
func (w *written) waitFor(eng *engine.Engine, check ready.Check) awaited {
	return awaited{live: w.live, isNew: w.isNew && check != nil, until: func(ctx context.Context, live object.Object) (err error) {
		w.isNew = false
		w.live, err = w.member.waitUntil(ctx, eng, live, check)
		return err
	}}
}

// healthWaits returns the waits by which some objects hold back the next wave.
func (a *applier) healthWaits(keys []string) []awaited {
	var waits []awaited
	for _, key := range keys {
		m := a.members[key]
		switch {
		case m == nil, !a.next.settingsFor(a.release.objects[key].head.Object).WaitUntilReady:
		case a.written[key] != nil:
			waits = append(waits, a.written[key].waitFor(a.engine, healthy))
		default:
			waits = append(waits, awaited{until: func(ctx context.Context, _ object.Object) error { return m.awaitHealth(ctx, a.engine) }})
		}
	}
	return waits
}

// awaitHealth is for a member that this apply has not written. One that is gone, such as an expired Job, holds nothing back.
func (m *member) awaitHealth(ctx context.Context, eng *engine.Engine) error {
	live, err := eng.Get(ctx, m.ref)
	if live != nil {
		_, err = m.waitUntil(ctx, eng, live, healthy)
	}
	return err
}

// healthy does not wait for a Job that is suspended, which does nothing until someone resumes it.
func healthy(o object.Object) ready.Status {
	if o.Ref().GroupKind() == "Job.batch" {
		return ready.UnlessSuspended(ready.Healthy)(o)
	}
	return ready.Healthy(o)
}

// readyWaits returns the last wait for each written object. Until that succeeds, the object stays due.
func (a *applier) readyWaits() []awaited {
	var waits []awaited
	for _, key := range slices.Sorted(maps.Keys(a.written)) {
		w := a.stillWritten(key)
		if w == nil {
			continue
		}
		last := w.waitFor(a.engine, w.member.check)
		until := last.until
		last.until = func(ctx context.Context, live object.Object) error {
			err := until(ctx, live)
			if err == nil {
				w.member.record.FinishWait()
			}
			return err
		}
		waits = append(waits, last)
	}
	return waits
}

// stillWritten returns nil for an object that this apply has not written, or that a hook has deleted since.
func (a *applier) stillWritten(key string) *written {
	if a.members[key] == nil {
		return nil
	}
	return a.written[key]
}
