package bundle

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/builtin"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// A schedule is the steps of one run. It is made without a request, so that the plan prints what the apply then follows.

// verb is what a step does.
type verb int

const (
	// writeObjects writes objects side by side.
	writeObjects verb = iota
	// startHooks writes hooks, in order.
	startHooks
	// await holds the run back until hooks have succeeded, and objects are healthy.
	await
	deleteHooks
	// restartWorkloads restarts those whose data has come in a later wave.
	restartWorkloads
	// pruneObjects lets go of the members that have left the body.
	pruneObjects
	// awaitWritten waits until all that the run has written is ready.
	awaitWritten
)

// step is one part of a schedule. Each ends before the next begins.
type step struct {
	verb verb
	// keys are those of objects, and wave is theirs.
	keys []string
	wave int
	// phase is that of the hooks.
	hooks []hook
	phase phase
}

// definitionsWave holds the Namespaces and CRDs that name no wave. They come before all else, hooks included.
const definitionsWave = math.MinInt32

// schedule returns the steps for what a plan has noted in the record.
func (r *Record) schedule(next release) []step {
	isEdited := func(key string) bool {
		m := r.members[key]
		return m == nil && !r.incomplete || m != nil && m.digest != next.objects[key].digest
	}
	return next.schedule(work{
		occasion:      r.occasion,
		due:           r.due,
		restartedLast: r.restarting(restartLast),
		isSync:        r.occasion != repair || slices.ContainsFunc(r.due, isEdited),
	})
}

// work is what a plan has found to do.
type work struct {
	occasion occasion
	// due holds the keys of the objects to write, and restartedLast those of the workloads whose data comes in a later wave.
	due, restartedLast []string
	// isSync says that this is more than a repair, so that the objects which it does not write hold a later wave back too.
	isSync bool
}

// schedule returns the steps of an apply that writes some objects. The wait for them comes after the prune,
// since a workload may need an object of a later stage, or a port that a leaving one still has.
func (r release) schedule(w work) []step {
	if w.occasion == repair {
		r.hooks = nil
	}
	before, after := w.occasion.phases()
	early := r.at(before)
	due := r.refsOf(slices.Concat(w.due, twinsOf(early)))
	batches := inBatches(due, r.waves)
	steps := writing(inWave(batches, definitionsWave))
	steps = append(steps, phaseOf(before, early)...)

	var standing []batch
	if w.isSync {
		standing = r.standing(due)
	}
	waves, lastWave := r.waveSteps(batches, standing)
	steps = append(steps, waves...)
	steps = append(steps, step{verb: restartWorkloads, keys: w.restartedLast})
	steps = append(steps, step{verb: pruneObjects})
	late := r.at(after)
	if len(ofDialect(late, argo{})) > 0 {
		// PostSync comes after the last wave, as any wave comes after the one before.
		steps = append(steps, step{verb: await, keys: lastWave})
	}
	steps = append(steps, step{verb: awaitWritten})
	steps = append(steps, phaseOf(after, late)...)

	started := startedBy(steps)
	for _, tool := range dialects {
		steps = append(steps, tool.endRun(ofDialect(started, tool))...)
	}
	// A hook has taken the place of these objects since they were written, or is deleted only now.
	displaced := twinsOf(slices.Concat(ofDialect(early, argo{}), r.at(withWave), late))
	if len(displaced) > 0 {
		steps = append(steps, writing(inBatches(r.refsOf(displaced), r.waves))...)
		steps = append(steps, step{verb: awaitWritten})
	}
	return withoutEmpty(steps)
}

// standing returns the objects that are not written, of the kinds that can be unhealthy.
func (r release) standing(due map[string]object.Ref) []batch {
	refs := r.objects.refs()
	maps.DeleteFunc(refs, func(key string, ref object.Ref) bool {
		_, isDue := due[key]
		return isDue || stageOf(ref) != stageWorkloads && stageOf(ref) != stageCustom
	})
	return inBatches(refs, r.waves)
}

// waveSteps writes each wave whole, with its hooks, and then awaits it. It also returns the objects that it has not
// awaited, since no wave that has something to do comes after them.
func (r release) waveSteps(batches, standing []batch) (steps []step, lastWave []string) {
	byWave := map[int][]batch{}
	hooks := map[int][]hook{}
	for _, each := range batches {
		byWave[each.wave] = append(byWave[each.wave], each)
	}
	for _, each := range r.at(withWave) {
		hooks[each.weight] = append(hooks[each.weight], each)
	}
	delete(byWave, definitionsWave)
	waves := slices.AppendSeq(slices.Collect(maps.Keys(byWave)), maps.Keys(hooks))
	slices.Sort(waves)
	waves = slices.Compact(waves)
	for i, wave := range waves {
		awaited := keysOf(byWave[wave])
		if i == len(waves)-1 {
			lastWave, awaited = awaited, nil
		}
		var earlier []string
		for len(standing) > 0 && standing[0].wave < wave {
			earlier = append(earlier, standing[0].keys...)
			standing = standing[1:]
		}
		steps = append(steps, step{verb: await, keys: earlier})
		steps = append(steps, writing(byWave[wave])...)
		steps = append(steps, step{verb: startHooks, phase: withWave, hooks: hooks[wave]})
		steps = append(steps, step{verb: await, phase: withWave, hooks: hooks[wave], keys: awaited, wave: wave})
	}
	return steps, append(lastWave, keysOf(standing)...)
}

// phaseOf returns the steps that run the hooks of one phase, which are in order.
func phaseOf(at phase, hooks []hook) []step {
	var steps []step
	for rest := hooks; len(rest) > 0; {
		first := rest[0]
		size := slices.IndexFunc(rest, func(each hook) bool { return each.weight != first.weight || each.dialect != first.dialect })
		if size < 0 {
			size = len(rest)
		}
		steps = append(steps, first.dialect.start(at, rest[:size])...)
		rest = rest[size:]
	}
	for _, tool := range dialects {
		steps = append(steps, tool.endPhase(at, ofDialect(hooks, tool))...)
	}
	return withoutEmpty(steps)
}

// abandoned returns the hooks to delete when the last of some steps has failed.
func abandoned(steps []step) []hook {
	var hooks []hook
	for _, tool := range dialects {
		hooks = append(hooks, tool.abandon(steps)...)
	}
	return hooks
}

func startedBy(steps []step) []hook {
	var hooks []hook
	for _, each := range steps {
		if each.verb == startHooks {
			hooks = append(hooks, each.hooks...)
		}
	}
	return hooks
}

func writing(batches []batch) []step {
	steps := make([]step, len(batches))
	for i, each := range batches {
		steps[i] = step{verb: writeObjects, keys: each.keys, wave: each.wave}
	}
	return steps
}

func withoutEmpty(steps []step) []step {
	return slices.DeleteFunc(steps, func(each step) bool {
		needsNothing := each.verb == pruneObjects || each.verb == awaitWritten
		return !needsNothing && len(each.keys)+len(each.hooks) == 0
	})
}

// twinsOf returns the keys of the objects that have the name of one of some hooks.
func twinsOf(hooks []hook) []string {
	var keys []string
	for _, each := range hooks {
		if each.twin != nil {
			keys = append(keys, builtin.Key(each.Ref()))
		}
	}
	return keys
}

func (r release) refsOf(keys []string) map[string]object.Ref {
	refs := make(map[string]object.Ref, len(keys))
	for _, key := range keys {
		refs[key] = r.objects[key].Ref()
	}
	return refs
}

// waveName is empty in a bundle without waves, and for what comes before them all.
func (r release) waveName(wave int) string {
	if len(r.waves) == 0 || wave == definitionsWave {
		return ""
	}
	return fmt.Sprint("wave ", wave)
}
