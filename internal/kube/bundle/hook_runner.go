package bundle

import (
	"context"
	"errors"
	"fmt"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/builtin"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/claims"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/cluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/engine"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/notice"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/wait"
)

// hookRunner follows a schedule, and takes the steps that are about hooks.
type hookRunner struct {
	record *Record
	engine *engine.Engine
	spec   Spec
	body   Documents
	// former holds the bundle's objects as of the start of the run. Some may have become hooks.
	former map[string]object.Ref
	// started holds what this run has written, by the key of the hook.
	started map[string]engine.Applied
}

func (r *Record) newHookRunner(eng *engine.Engine, spec Spec, body Documents) hookRunner {
	return hookRunner{record: r, engine: eng, spec: spec, body: body, former: r.refs(), started: map[string]engine.Applied{}}
}

// follow takes steps until one fails, and then deletes the hooks whose policies ask for that.
func (h hookRunner) follow(ctx context.Context, steps []step, take func(context.Context, step) error) error {
	for i, each := range steps {
		err := take(ctx, each)
		if err == nil {
			continue
		}
		// An interrupt is no failure of a hook, which may still run and need the others.
		if !errors.Is(ctx.Err(), context.Canceled) {
			cleanup, cancel := cluster.CleanupContext(ctx)
			_ = h.cleanUp(cleanup, abandoned(steps[:i+1])) // The failure that matters is the first.
			cancel()
		}
		return err
	}
	return nil
}

// runPhase runs the hooks of a phase that has no objects.
func (h hookRunner) runPhase(ctx context.Context, at phase, hooks []hook) error {
	return h.follow(ctx, phaseOf(at, hooks), h.take)
}

func (h hookRunner) take(ctx context.Context, s step) error {
	switch s.verb {
	case startHooks:
		return h.start(ctx, s.phase, s.hooks)
	case await:
		return h.await(ctx, s, nil)
	default:
		return h.cleanUp(ctx, s.hooks)
	}
}

// start clears the way for all of some hooks before it writes the first, lest a Job starts with the last run's account.
func (h hookRunner) start(ctx context.Context, at phase, hooks []hook) error {
	var free []hook
	for _, each := range hooks {
		delete(h.started, each.key)
		isFree, err := h.makeWay(ctx, at, each)
		if err != nil {
			return err
		}
		if isFree {
			free = append(free, each)
		}
	}
	for _, each := range free {
		err := h.write(ctx, at, each)
		if err != nil {
			return err
		}
	}
	return nil
}

// makeWay deletes what an earlier run has left, if it should go. It reports false for a hook that must give way itself.
func (h hookRunner) makeWay(ctx context.Context, at phase, each hook) (bool, error) {
	if each.namePrefix != "" {
		return true, nil
	}
	live, err := h.engine.Get(ctx, each.Ref())
	switch {
	case err != nil, live == nil:
		return true, err
	case h.isTaken(each, live) && each.isTask():
		return false, &TakenHookError{Ref: each.Ref()}
	case h.isTaken(each, live):
		notice.Warn(ctx, "The hook "+each.Ref().String()+" was not applied", "An object of that name exists, and is not from a hook. "+
			"It is left as it is. Remove the hook from the body, or delete the object if nothing needs it.")
		return false, nil
	case each.deletedAt(beforeRun), isOverdue(at, each, live):
		return true, h.delete(ctx, each, each.Ref(), live)
	}
	return true, nil
}

// isOverdue reports whether a task of an earlier run has ended, and is there only because that run was cut short.
// A failed one must not block a destroy either.
func isOverdue(at phase, each hook, live object.Object) bool {
	if !each.isTask() {
		return false
	}
	ended := each.succeeded(live)
	return ended.Done && each.deletedAt(afterSuccess) || ended.Failed && (each.deletedAt(afterFailure) || at.isOfDestroy())
}

func (h hookRunner) write(ctx context.Context, at phase, each hook) error {
	if at.isOfDestroy() {
		lacking, err := h.lacks(ctx, each)
		if lacking != "" {
			notice.Warn(ctx, "The hook "+each.shown().String()+" was not run", "It can no longer run, since "+lacking+" is gone. The destroy goes on without it.")
		}
		if lacking != "" || err != nil {
			return err
		}
	}
	body := each.Decode()
	if each.namePrefix != "" {
		body.Remove("metadata", "name")
		body = engine.Named(body)
	}
	applied, err := h.engine.Apply(ctx, body, engine.ApplyOptions{Method: h.spec.Method, Force: true, Unclaimed: true})
	if engine.OnlyImmutable(err) {
		return &LeftHookError{Ref: each.Ref(), Problem: "cannot take the new document in place", Kept: h.spec.keepsHook(each)}
	}
	if err != nil {
		return err
	}
	h.started[each.key] = applied
	if m := h.record.members[builtin.Key(each.Ref())]; m != nil && each.twin != nil {
		// Its object is no longer what was applied. Written as a new one, it loses what only the hook has set.
		h.record.addUnapplied(m.resolved())
	}
	return nil
}

// writtenKeys returns the set of the objects that this run's hooks have written.
func (h hookRunner) writtenKeys() map[string]bool {
	keys := map[string]bool{}
	for _, applied := range h.started {
		keys[builtin.Key(applied.Live.Ref())] = true
	}
	return keys
}

// await waits for the hooks of a step, beside some objects. A task that was still running from an earlier apply
// is left to end. It has not seen this release, so it then runs again, if its policy deletes it.
func (h hookRunner) await(ctx context.Context, s step, objects []awaited) error {
	err := awaitAll(ctx, h.engine, append(h.waits(s.hooks), objects...))
	earlier := where(deletedAt(s.hooks, afterSuccess), func(each hook) bool {
		applied, wasStarted := h.started[each.key]
		return wasStarted && each.isTask() && !applied.Created
	})
	if err != nil || len(earlier) == 0 {
		return err
	}
	err = h.start(ctx, s.phase, earlier)
	if err != nil {
		return err
	}
	return awaitAll(ctx, h.engine, h.waits(earlier))
}

// waits returns those for the hooks that were started.
func (h hookRunner) waits(hooks []hook) []awaited {
	var waits []awaited
	for _, each := range hooks {
		applied, wasStarted := h.started[each.key]
		if !wasStarted {
			continue
		}
		waits = append(waits, awaited{live: applied.Live, isNew: applied.Created, until: func(ctx context.Context, live object.Object) error {
			return h.awaitOne(ctx, each, live, applied.Created)
		}})
	}
	return waits
}

const leftHookAdvice = "Delete it with kubectl, or add before-hook-creation (BeforeHookCreation for Argo CD) to its delete policy."

// awaitOne tells of a task that its delete policy has left in place. Applying that again starts nothing.
func (h hookRunner) awaitOne(ctx context.Context, each hook, live object.Object, isNew bool) error {
	if each.isTask() && !isNew {
		switch ended := each.succeeded(live); {
		case ended.Failed:
			return &LeftHookError{Ref: live.Ref(), Problem: "has failed"}
		case ended.Done && !each.deletedAt(afterSuccess):
			notice.Warn(ctx, "The hook "+live.Ref().String()+" did not run again", "It is left from an earlier run, in which it succeeded. "+leftHookAdvice)
		}
	}
	_, err := wait.On(h.engine).For(ctx, live, each.dialect.check(each))
	return err
}

// LeftHookError reports a hook that cannot run, since its object from an earlier run is in the way.
type LeftHookError struct {
	Ref     object.Ref
	Problem string
	// Kept says that it stays in spite of its delete policy.
	Kept bool
}

func (e *LeftHookError) Error() string {
	advice := leftHookAdvice
	if e.Kept {
		advice = "Delete it with kubectl, or lift the apply_only or the " + claims.ResourcePolicy + " that keeps it."
	}
	return fmt.Sprintf("%s is left from an earlier run, and %s. %s", e.Ref, e.Problem, advice)
}

// cleanUp deletes hooks after their run, unless the object has become somebody else's.
func (h hookRunner) cleanUp(ctx context.Context, hooks []hook) error {
	for _, each := range hooks {
		applied, wasStarted := h.started[each.key]
		if !wasStarted {
			continue
		}
		live, err := h.engine.Metadata(ctx, applied.Live.Ref())
		if live != nil && !h.isTaken(each, live) {
			err = h.delete(ctx, each, applied.Live.Ref(), live)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (h hookRunner) delete(ctx context.Context, each hook, ref object.Ref, live object.Object) error {
	if h.spec.keepsHook(each) {
		return nil
	}
	key := builtin.Key(each.Ref())
	options := engine.DeleteOptions{Propagation: "Background", Wait: true, EvenIfApplied: true}
	if h.record.members[key] != nil || claims.Of(live).As(h.spec.ID).Has(h.spec.ID) {
		// It is an ordinary object too, or was one until now.
		options.Holder = h.spec.ID
	}
	err := h.engine.Delete(ctx, ref, options)
	if err == nil {
		delete(h.record.members, key)
	}
	return err
}

// keepsHook reports whether a hook is only ever updated in place. A task cannot be, or it would run only once.
func (s Spec) keepsHook(each hook) bool {
	document := each.head.Object
	return !each.isTask() && (claims.KeptByPolicy(document) || s.settingsFor(document).ApplyOnly)
}
