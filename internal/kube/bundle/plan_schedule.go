package bundle

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/builtin"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/notice"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/track"
)

// This file puts a schedule into the entries of a plan.

// The lines of a create must read the same when Terraform plans again at apply. That plan gets no state, so it cannot
// tell a replacement from the takeover of a bundle that state has lost. Both name the hooks of either case.
const (
	ifUninstalled     = ", if the bundle that has these objects is uninstalled first"
	unlessUninstalled = ", unless the bundle that has these objects is uninstalled first"
	ifThere           = ", if the cluster has the release"
	unlessThere       = ", unless the cluster has the release"
)

// needsEvidence reports whether the hooks of a first apply depend on what the cluster holds.
func (r release) needsEvidence() bool {
	return len(ofDialect(r.hooks, helm{})) > 0 || r.hasDeleteHooks()
}

// planOccasion decides which hooks the apply runs. It asks the cluster where state cannot tell. Without an answer, the apply asks.
// It reports whether the plan creates a bundle whose release another one has.
func (r *Record) planOccasion(ctx context.Context, cluster track.Cluster, next release, spec, prior Spec) (held bool) {
	r.occasion = r.occasionByState(next, spec, prior)
	if r.occasion != undecided {
		return false
	}
	if !next.needsEvidence() {
		r.occasion = install
		return false
	}
	eng, err := cluster.Engine()
	if err != nil {
		return false
	}
	found, err := next.find(ctx, asThisRunFoundIt(eng), spec, prior)
	if err != nil {
		return false
	}
	r.occasion = found.occasion
	return found.held && r.creating
}

// addSchedule adds an entry for each thing that the apply does, in its order.
func (r *Record) addSchedule(plan *Plan, next release, held bool, verdicts map[string]track.Verdict, spec, prior Spec) {
	// Only Helm tells an install from an upgrade.
	remarks := map[dialect]string{}
	addOfHelm := func(remark string, phases ...phase) {
		for _, at := range phases {
			plan.addHooks(at, ofDialect(next.at(at), helm{}), remark)
		}
	}
	switch {
	case held:
		remarks[helm{}] = unlessUninstalled
		plan.MayReplace = next.hasDeleteHooks()
		plan.addHooks(preDelete, next.at(preDelete), ifUninstalled)
		plan.addHooks(postDelete, next.at(postDelete), ifUninstalled)
		addOfHelm(ifUninstalled, preInstall, postInstall)
	case r.occasion == undecided:
		remarks[helm{}] = unlessThere
		plan.Unstable = true
		addOfHelm(ifThere, preUpgrade, postUpgrade)
	}
	steps := r.schedule(next)
	displaced := displacedBy(steps, spec)
	for _, each := range steps {
		from := len(plan.Entries)
		switch each.verb {
		case writeObjects:
			r.addWrites(plan, next, each.keys, verdicts, displaced)
			plan.nameStep(from, next.waveName(each.wave))
		case startHooks:
			plan.addHooks(each.phase, each.hooks, remarks[each.hooks[0].dialect])
		case pruneObjects:
			r.addPrunes(plan, next, displaced, spec, prior)
		}
	}
	if r.occasion != repair {
		plan.addHooks(onFailure, next.at(onFailure), ", if the apply fails")
		plan.addDeferred(next.hooks)
	}
}

// addDeferred adds the hooks that the plan has no line for. describeHooks keeps those that a reviewer must see.
func (p *Plan) addDeferred(hooks []hook) {
	listed := map[string]bool{}
	for _, entry := range p.Entries {
		listed[entry.hookKey] = true
	}
	for _, each := range where(hooks, func(each hook) bool { return !listed[each.key] }) {
		var names []string
		for _, at := range each.phases {
			names = append(names, each.dialect.nameOf(at))
		}
		p.add(Entry{Action: Defer, Ref: each.shown(), Reason: strings.Join(slices.Compact(names), ", "), hookKey: each.key})
	}
}

// warnOfDroppedHooks names the delete hooks that have left the body. With -replace they run, and Terraform then
// shows only the warnings of this plan, and the lines of one that has no state.
func (r *Record) warnOfDroppedHooks(ctx context.Context, next release, prior Spec) {
	last, _ := r.toUninstall(prior) // The destroy reports what keeps them from being read.
	stays := map[object.Ref]bool{}
	for _, each := range next.deleteHooks() {
		stays[each.Ref()] = true
	}
	var dropped []string
	for _, each := range where(last.deleteHooks(), func(each hook) bool { return !stays[each.Ref()] }) {
		dropped = append(dropped, each.shown().String())
	}
	if len(dropped) > 0 {
		notice.Warn(ctx, "A bundle drops the delete hook "+dropped[0],
			"These run one last time if this plan replaces the bundle, and otherwise never again:\n\n"+listed(dropped))
	}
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

// nameStep names the entries that have been added since some length.
func (p *Plan) nameStep(from int, name string) {
	for i := range p.Entries[from:] {
		p.Entries[from+i].Step = name
	}
}
