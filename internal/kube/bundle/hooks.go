package bundle

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/builtin"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/claims"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/cluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/engine"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/notice"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/ready"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/track"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/wait"
)

// hookRunner runs a bundle's hooks, one at a time, as Helm does.
type hookRunner struct {
	record *Record
	engine *engine.Engine
	spec   Spec
	// former holds the bundle's objects as of the start of the run. Some may have become hooks.
	former map[string]object.Ref
}

func (r *Record) newHookRunner(eng *engine.Engine, spec Spec) hookRunner {
	return hookRunner{record: r, engine: eng, spec: spec, former: r.refs()}
}

// run stops at the first hook that fails. Those that succeeded are deleted only at the end, last
// first, since a later one may need them, as a Job needs its account.
func (h hookRunner) run(ctx context.Context, hooks []hook) error {
	var failure error
	succeeded := 0
	for _, each := range hooks {
		failure = h.runOne(ctx, each)
		if failure != nil {
			break
		}
		succeeded++
	}
	if failure != nil {
		// The failure is what the user must see, and a time-out must not keep its leftovers in place.
		var cancel context.CancelFunc
		ctx, cancel = cluster.CleanupContext(ctx)
		defer cancel()
		_ = h.cleanUp(ctx, hooks[succeeded], afterFailure)
	}
	for _, each := range slices.Backward(hooks[:succeeded]) {
		err := h.cleanUp(ctx, each, afterSuccess)
		if err != nil && failure == nil {
			return err
		}
	}
	return failure
}

func (h hookRunner) runOne(ctx context.Context, each hook) error {
	taken, err := h.isTaken(ctx, each)
	switch {
	case err != nil:
		return err
	case taken && each.runs():
		return &TakenHookError{Ref: each.Ref()}
	case taken:
		notice.Warn(ctx, "The hook "+each.Ref().String()+" was not applied", "An object of that name exists, and is not from a hook: "+
			"another resource or tool manages it. It is left as it is. Remove the hook from the body, or delete the object if nothing needs it.")
		return nil
	}
	err = h.delete(ctx, each, beforeRun)
	if err != nil {
		return err
	}
	applied, err := h.engine.Apply(ctx, each.Decode(), engine.ApplyOptions{Method: h.spec.Method, Force: true, Unclaimed: true})
	if engine.OnlyImmutable(err) {
		return &LeftHookError{Ref: each.Ref(), Problem: "cannot take the new document in place", Kept: h.keeps(each)}
	}
	if err != nil {
		return err
	}
	if each.runs() && !applied.Created {
		return h.awaitEarlierRun(ctx, each, applied.Live)
	}
	_, err = wait.On(h.engine).For(ctx, applied.Live, finished(each))
	return err
}

const leftHookAdvice = "Delete it with kubectl, or add before-hook-creation (BeforeHookCreation for Argo CD) to its delete policy."

// awaitEarlierRun is for a Job or Pod that its delete policy has left in place. Applying it again starts nothing.
func (h hookRunner) awaitEarlierRun(ctx context.Context, each hook, live object.Object) error {
	status := finished(each)(live)
	switch {
	case status.Failed:
		return &LeftHookError{Ref: live.Ref(), Problem: "has failed"}
	case status.Done:
		notice.Warn(ctx, "The hook "+live.Ref().String()+" did not run again", "It is left from an earlier run, in which it succeeded. "+leftHookAdvice)
		return nil
	}
	_, err := wait.On(h.engine).For(ctx, live, finished(each))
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

// finished returns nil for a hook that is done once it is written.
func finished(each hook) ready.Check {
	switch kind := each.Ref().GroupKind(); {
	case kind == "Job.batch":
		return ready.JobComplete
	case kind == "Pod":
		return ready.Phase("Succeeded")
	case each.tool == argo.name:
		return ready.Current
	}
	return nil
}

// cleanUp deletes a hook after its run, unless its object is, or has become, somebody else's.
func (h hookRunner) cleanUp(ctx context.Context, each hook, moment cleanup) error {
	if !each.deletedAt(moment) {
		return nil
	}
	taken, err := h.isTaken(ctx, each)
	if taken || err != nil {
		return err
	}
	return h.delete(ctx, each, moment)
}

func (h hookRunner) delete(ctx context.Context, each hook, moment cleanup) error {
	if !each.deletedAt(moment) || h.keeps(each) {
		return nil
	}
	ref := each.Ref()
	options := engine.DeleteOptions{Propagation: "Background", Wait: true, EvenIfApplied: true}
	if h.record.members[builtin.Key(ref)] != nil {
		// It was an ordinary object until the bundle began to honour hooks.
		options.Holder = h.spec.ID
	}
	err := h.engine.Delete(ctx, ref, options)
	if err != nil {
		return err
	}
	delete(h.record.members, builtin.Key(ref))
	return nil
}

// keeps reports whether a hook is only ever updated in place. One that runs cannot be, or it would run only once.
func (h hookRunner) keeps(each hook) bool {
	document := each.head.Object
	return !each.runs() && (claims.KeptByPolicy(document) || h.spec.settingsFor(document).ApplyOnly)
}

// helmRelease is the annotation by which Helm knows its objects.
const helmRelease = "meta.helm.sh/release-name"

// installedByHelm tells the adoption of a release, which is an upgrade, from an install.
// A few objects are enough to tell, even if the chart has gained some.
func installedByHelm(ctx context.Context, eng *engine.Engine, objects Documents) (bool, error) {
	keys := slices.Sorted(maps.Keys(objects))
	keys = slices.DeleteFunc(keys, func(key string) bool { return stageOf(objects[key].Ref()) == stageDefinitions })
	found, err := inParallel(keys[:min(len(keys), parallelism)], func(key string) (bool, error) {
		live, err := eng.Metadata(ctx, objects[key].Ref())
		return live.String("metadata", "annotations", helmRelease) != "", err
	})
	return slices.Contains(found, true), err
}

// deleteHooks returns the hooks of a destroy. A bundle that never came up, or that leaves its objects, runs none.
func (r *Record) deleteHooks(ctx context.Context, stored Spec) (schedule, error) {
	if len(stored.Honor) == 0 || stored.Unfinished || r.uninstalled || stored.ApplyOnly {
		return schedule{}, nil
	}
	sorted, err := stored.schedule()
	if errors.Is(err, object.ErrNoBody) {
		notice.Warn(ctx, "Delete hooks are not run", "State holds only the digest of this bundle's body, so any delete hooks in it "+
			`cannot be run. To run them, apply once with another state_storage than "hash" before you destroy the bundle.`)
		return schedule{}, nil
	}
	return sorted, err
}

// addHooks names the hooks of some phases.
func (p *Plan) addHooks(sorted schedule, remark string, phases ...phase) {
	for _, moment := range phases {
		for _, each := range sorted.at(moment) {
			p.add(Entry{Action: Run, Ref: each.Ref(), Reason: string(moment) + remark, Step: string(moment)})
		}
	}
}

// planHooks names the hooks that an apply will run. Its lines cannot depend on the cluster,
// so they do not know whether Helm has installed the release.
func (p *Plan) planHooks(ctx context.Context, sorted schedule, installs bool) error {
	for _, each := range sorted.hooks {
		each.head.Warn(ctx, "yaml_body")
		err := track.CheckBody(each.Decode())
		if err != nil {
			return err
		}
	}
	if !installs {
		p.addHooks(sorted, "", preUpgrade, withWave, postUpgrade)
		return nil
	}
	p.addHooks(sorted, "", preInstall, withWave, postInstall)
	sorted.hooks = slices.DeleteFunc(slices.Clone(sorted.hooks), func(each hook) bool {
		return slices.Contains(each.phases, preInstall) || slices.Contains(each.phases, postInstall)
	})
	p.addHooks(sorted, ", only if Helm has installed the release", preUpgrade, postUpgrade)
	return nil
}
