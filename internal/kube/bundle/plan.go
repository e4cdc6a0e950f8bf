package bundle

import (
	"context"
	"slices"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/claims"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/engine"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/track"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/visit"
)

// Plan describes what an apply would do.
type Plan struct {
	Entries []Entry
	// Adds are the objects that are new to the bundle, and Deletes those that it means to delete.
	Adds, Deletes []object.Ref
	// DeletesIfEmpty are the Namespaces and CRDs that it looks into first, and in which it has found nothing to keep.
	DeletesIfEmpty []object.Ref
	// Shares stay for another's claim or contents, unless those go first. Forgets stay in any case.
	Shares, Forgets []object.Ref
	// Holds are the members that stay in the bundle, as far as they may hold data.
	Holds []object.Ref
	// HasJobs says that the bundle has a Job, so that an apply may change FinishedJobs.
	HasJobs bool
	// MayReplace says that Terraform may first destroy a bundle with these objects, and run its hooks.
	MayReplace bool
	// Unstable says that some lines come from the cluster, and may differ when the plan is made again at apply.
	Unstable bool

	clusterScoped map[string]bool
}

// Plan notes which objects are due to be written, and describes the changes.
func (r *Record) Plan(ctx context.Context, cluster track.Cluster, next, prior Spec) (Plan, error) {
	wanted, err := next.release()
	if err != nil {
		return Plan{}, err
	}
	if visit.PlaceOf(ctx).Elsewhere() {
		r.startOver()
	}
	all := wanted.objects
	r.rekey(all)
	r.acceptIdleNamespaces(all)
	r.acceptIdleRelease(wanted.digest, next, prior)
	r.recognizeJobs(all)
	next = r.recall(next, prior)
	next.warnOfIdleRules(ctx)
	keys := keysOf(inBatches(all.refs(), wanted.waves))
	verdicts, err := inParallel(keys, fewAtOnce(ctx, all, func(key string) (track.Verdict, error) {
		return judge(ctx, cluster, r.applied(key), all[key], next, prior)
	}))
	if err != nil {
		return Plan{}, err
	}
	plan := Plan{clusterScoped: r.clusterScoped(all)}
	verdictOf := make(map[string]track.Verdict, len(keys))
	for i, key := range keys {
		verdictOf[key] = verdicts[i]
		plan.HasJobs = plan.HasJobs || all[key].Ref().GroupKind() == "Job.batch"
		if verdicts[i].Action == track.Update {
			r.due = append(r.due, key)
		}
	}
	r.planRestarts(&plan, wanted, keys, verdictOf, next, prior)
	err = r.planMigrations(ctx, cluster, &plan, all, verdictOf, next, prior)
	if err != nil {
		return Plan{}, err
	}
	if next.DryRun {
		r.dryRun(ctx, cluster, all, next, prior)
	}
	leaving := r.leaving(all)
	plan.Holds = r.withData(func(key string) bool { return leaving[key] == object.Ref{} })
	held := r.planOccasion(ctx, cluster, wanted, next, prior)
	r.addSchedule(&plan, wanted, held, verdictOf, next, prior)
	plan.describeHooks(next, prior)
	r.addUnfinished(&plan)
	r.warnOfDroppedHooks(ctx, wanted, prior)
	err = plan.checkContents(ctx, cluster, wanted)
	if err != nil {
		return Plan{}, err
	}
	for _, ref := range plan.Adds {
		Want(cluster, ref)
	}
	warnOfAdoptions(ctx, cluster, all, next, plan.Adds)
	return plan, wanted.checkHooks(ctx)
}

// PlanNothing is Plan for a bundle at rest.
func (r *Record) PlanNothing() Plan {
	return Plan{Holds: r.withData(func(string) bool { return true })}
}

// Prunable returns the members that may hold data, and that are deleted should an unknown body lack them.
func (r *Record) Prunable(next, prior Spec) []object.Ref {
	next = r.recall(next, prior)
	return r.withData(func(key string) bool {
		m := r.members[key]
		return next.prunes(m.ref) && m.keptBy() == ""
	})
}

// withData returns the chosen members that may hold data, with their scope resolved.
func (r *Record) withData(chosen func(key string) bool) []object.Ref {
	var refs []object.Ref
	for key, m := range r.members {
		if engine.MayHoldData(m.ref) && chosen(key) {
			refs = append(refs, m.resolved())
		}
	}
	return refs
}

func (m *member) resolved() object.Ref {
	ref, _ := m.record.Resolve(m.ref)
	return ref
}

// keptBy returns the annotation that kept the object from being deleted when it was last seen, or "".
func (m *member) keptBy() string {
	switch {
	case m.record.KeptByPolicy():
		return claims.ResourcePolicy + " says keep"
	case m.record.KeptBySyncOption():
		return claims.SyncOptions + " keeps it"
	}
	return ""
}

func (r *Record) keysToRemove(refs map[string]object.Ref) []string {
	var keys []string
	for _, each := range r.inRemovalOrder(refs) {
		slices.Reverse(each.keys)
		keys = append(keys, each.keys...)
	}
	return keys
}

func (p *Plan) addPrune(m *member, deletes, onlyCreated bool) {
	if !p.addIfKept(m, deletes, onlyCreated) {
		p.Deletes = append(p.Deletes, p.addDeleted(m, Prune))
	}
}

// addDeleted returns the object with its scope resolved.
func (p *Plan) addDeleted(m *member, action Action) object.Ref {
	p.add(Entry{Action: action, Ref: m.ref})
	return m.resolved()
}

// addIfKept reports whether a member stays in the cluster, whatever it holds.
// It goes by the claims that the last refresh saw. The apply checks them again.
func (p *Plan) addIfKept(m *member, deletes, onlyCreated bool) bool {
	var reason string
	switch {
	case !deletes:
		reason = "see also_prune and apply_only"
	case m.keptBy() != "":
		reason = "its annotation " + m.keptBy()
	case m.record.Shared():
		p.Shares = append(p.Shares, p.addForgotten(m, "another resource holds it"))
		return true
	case m.record.Unclaimed() && m.record.UID() != "":
		reason = "it lacks this bundle's mark"
	case onlyCreated && m.record.FoundThere():
		reason = reasonAdopted
	default:
		return false
	}
	p.Forgets = append(p.Forgets, p.addForgotten(m, reason))
	return true
}

// addForgotten returns the object with its scope resolved.
func (p *Plan) addForgotten(m *member, reason string) object.Ref {
	p.add(Entry{Action: Forget, Ref: m.ref, Reason: "it stays in the cluster: " + reason, plural: m.record.Plural()})
	return m.resolved()
}
