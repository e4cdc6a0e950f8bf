package bundle

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/builtin"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/track"
)

// This file puts a schedule into the entries of a plan.

// StoredHook is a delete hook, as the plan of a replacement must name it. That plan gets no state, only the private
// state of a first plan.
type StoredHook struct {
	ID    string `json:"id"`
	Phase string `json:"phase"`
}

func (u uninstall) stored() []StoredHook {
	stored := []StoredHook{}
	add := func(at phase, hooks []hook) {
		for _, each := range hooks {
			stored = append(stored, StoredHook{ID: each.shown().ID(), Phase: each.dialect.nameOf(at)})
		}
	}
	add(preDelete, u.before)
	add(postDelete, u.after)
	return stored
}

// planOccasion decides which hooks the apply runs. It lists those of a replaced bundle's destroy, which come first.
func (r *Record) planOccasion(ctx context.Context, cluster track.Cluster, plan *Plan, next release, spec, prior Spec) {
	r.occasion = r.occasionByState(next, spec, prior)
	if !r.creating {
		last, _ := r.toUninstall(prior) // The destroy reports what keeps them from being read.
		r.replacedHooks = last.uninstall(r.lastSeen()).stored()
		r.findOccasion(ctx, cluster, plan, next, spec, prior)
		return
	}
	hooks := r.replacedHooks
	if hooks == nil && !spec.ApplyOnly {
		// The first plan has found the body unchanged, or there was none.
		hooks = uninstall{before: next.at(preDelete), after: next.at(postDelete)}.stored()
	}
	if r.hadState {
		plan.addStoredHooks(hooks, ", since the bundle is replaced")
		// When Terraform plans again, it has destroyed the old bundle, and the plan is that of a create.
		plan.Unstable = plan.Unstable || len(hooks) > 0 || next.needsEvidence()
		if r.occasion == undecided {
			r.occasion = install
		}
		return
	}
	if r.findOccasion(ctx, cluster, plan, next, spec, prior).held {
		// Terraform does not tell a provider of a taint.
		const ifReplaced = ", only if this replaces the bundle that has these objects"
		plan.addStoredHooks(hooks, ifReplaced)
		for _, at := range []phase{preInstall, postInstall} {
			plan.addHooks(at, ofDialect(next.at(at), helm{}), ifReplaced)
		}
		plan.MayReplace = len(hooks) > 0
		plan.Unstable = true
	}
}

// needsEvidence reports whether the hooks of a first apply depend on what the cluster holds.
func (r release) needsEvidence() bool {
	return len(ofDialect(r.hooks, helm{})) > 0 || r.hasDeleteHooks()
}

// findOccasion asks the cluster where state cannot tell. Without an answer, the apply asks.
func (r *Record) findOccasion(ctx context.Context, cluster track.Cluster, plan *Plan, next release, spec, prior Spec) finding {
	if r.occasion != undecided {
		return finding{}
	}
	if !next.needsEvidence() {
		r.occasion = install
		return finding{}
	}
	var found finding
	eng, err := cluster.Engine()
	if err == nil {
		found, err = next.find(ctx, eng, spec, prior)
	}
	if err != nil {
		plan.Unstable = true
		return finding{}
	}
	r.occasion = found.occasion
	return found
}

// addSchedule adds an entry for each thing that the apply does, in its order.
func (r *Record) addSchedule(plan *Plan, next release, verdicts map[string]track.Verdict, spec, prior Spec) {
	steps := r.schedule(next)
	displaced := displacedBy(steps, spec)
	remark := ""
	if r.occasion == undecided {
		remark = ", unless the cluster has the release"
	}
	for _, each := range steps {
		from := len(plan.Entries)
		switch each.verb {
		case writeObjects:
			r.addWrites(plan, next, each.keys, verdicts, displaced)
			plan.nameStep(from, next.waveName(each.wave))
		case startHooks:
			plan.addHooks(each.phase, each.hooks, remark)
		case pruneObjects:
			r.addPrunes(plan, next, displaced, spec, prior)
		}
	}
	if r.occasion == undecided {
		for _, at := range []phase{preUpgrade, postUpgrade} {
			plan.addHooks(at, ofDialect(next.at(at), helm{}), ", only if the cluster has the release")
		}
	}
	if r.occasion != repair {
		plan.addHooks(onFailure, next.at(onFailure), ", only if the apply fails")
	}
	r.addUnfinished(plan)
}

// displacedBy says, for each object that the hooks of a schedule delete, whether it is deleted for good or made again.
func displacedBy(steps []step, spec Spec) map[string]Action {
	actions := map[string]Action{}
	for _, each := range startedBy(steps) {
		key := builtin.Key(each.Ref())
		switch {
		case spec.keepsHook(each), each.sparesTwin(), each.namePrefix != "":
		case each.deletedAt(afterSuccess) && each.twin == nil:
			actions[key] = Delete
		case each.deletedAt(afterSuccess), each.deletedAt(beforeRun):
			actions[key] = Replace
		}
	}
	return actions
}

// addWrites takes each verdict out as it adds it, since an object that a hook displaces may be written twice.
func (r *Record) addWrites(plan *Plan, next release, keys []string, verdicts map[string]track.Verdict, displaced map[string]Action) {
	for _, key := range keys {
		verdict, isFirst := verdicts[key]
		delete(verdicts, key)
		m := r.applied(key)
		switch {
		case !isFirst:
		case m != nil && displaced[key] == Replace:
			plan.add(Entry{Action: Replace, Ref: m.ref, Reason: "a hook of the same name deletes it", Edits: verdict.Edits, Details: verdict.Notes})
		case verdict.Action == track.Update:
			plan.addWrite(m, next.objects[key], verdict)
		}
	}
}

func (r *Record) addPrunes(plan *Plan, next release, displaced map[string]Action, spec, prior Spec) {
	leaving := r.leaving(next.objects)
	becameHooks := next.becameHooks()
	for _, key := range r.keysToRemove(leaving) {
		m := r.members[key]
		switch {
		case !becameHooks[key]:
			plan.addPrune(m, spec.prunes(m.ref), prior.Unfinished)
		case displaced[key] == "":
			plan.Forgets = append(plan.Forgets, plan.addForgotten(m, "it is now a hook"))
		case !plan.addIfKept(m, true, false):
			plan.add(Entry{Action: displaced[key], Ref: m.ref, Reason: "it is now a hook, and its delete policy says so"})
			plan.Deletes = append(plan.Deletes, m.resolved())
		}
	}
}

// addUnfinished keeps a plan from being empty while an object has the note of a run that did not end.
func (r *Record) addUnfinished(plan *Plan) {
	for _, key := range slices.Sorted(maps.Keys(r.members)) {
		if m := r.members[key]; len(plan.Entries) == 0 && m.record.Progress() != "" {
			plan.add(Entry{Action: Repair, Ref: m.ref, Details: []string{"An install or a destroy did not end. Its annotation " + object.Progress + " is removed."}})
		}
	}
}

func (p *Plan) addHooks(at phase, hooks []hook, remark string) {
	for _, each := range hooks {
		name := each.dialect.nameOf(at)
		if at == withWave {
			name += fmt.Sprint(", wave ", each.weight)
		}
		p.add(Entry{Action: Run, Ref: each.shown(), Reason: name + remark, Step: name, hookKey: each.key})
	}
}

func (p *Plan) addStoredHooks(hooks []StoredHook, remark string) {
	for _, each := range hooks {
		p.add(Entry{Action: Run, Ref: refOf(each.ID), Reason: each.Phase + remark, Step: each.Phase})
	}
}

// nameStep names the entries that have been added since some length.
func (p *Plan) nameStep(from int, name string) {
	for i := range p.Entries[from:] {
		p.Entries[from+i].Step = name
	}
}
