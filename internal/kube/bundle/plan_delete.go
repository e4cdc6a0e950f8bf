package bundle

import (
	"context"
	"slices"
	"time"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/track"
)

// contentsTimeout bounds the look into a bundle's Namespaces and CRDs at plan. The apply looks again.
const contentsTimeout = 15 * time.Second

// PlanDelete describes what a destroy would do.
func (r *Record) PlanDelete(ctx context.Context, cluster track.Cluster, stored Spec) Plan {
	stored = r.recall(stored, stored)
	plan := Plan{clusterScoped: r.clusterScoped(nil)}
	eng, _ := cluster.Engine() // Without it, only the apply looks.
	found := r.newContents(eng, stored)
	last, _ := r.deleteHooks(ctx, stored) // The apply reports what keeps the hooks from being read.
	pending := last.uninstall(r.lastSeen())
	plan.addHooks(preDelete, pending.before, "")
	var containers []string
	for _, key := range r.keysToRemove(r.refs()) {
		m := r.members[key]
		looksInto := stored.looksInto(m.ref)
		onlyCreated := stored.Unfinished || looksInto && m.ref.IsNamespace()
		switch {
		case plan.addIfKept(m, !stored.spares(m.ref), onlyCreated):
			found.noteStaying(m)
		case looksInto:
			containers = append(containers, key)
		default:
			plan.Deletes = append(plan.Deletes, plan.addDeleted(m, Delete))
		}
	}
	plan.addHooks(postDelete, pending.after, "")
	look, cancel := context.WithTimeout(ctx, contentsTimeout)
	defer cancel()
	// No step returns an error.
	reasons, _ := inParallel(containers, func(key string) (string, error) {
		if eng == nil {
			return "", nil
		}
		return found.reasonToKeep(look, r.members[key].ref, false), nil
	})
	for i, key := range containers {
		if reasons[i] == "" {
			plan.DeletesIfEmpty = append(plan.DeletesIfEmpty, plan.addDeleted(r.members[key], Delete))
		} else {
			plan.Shares = append(plan.Shares, plan.addForgotten(r.members[key], reasons[i]+". If that has changed by then, it is deleted"))
		}
	}
	plan.admitContents()
	return plan
}

// Groups returns the API groups of the CRDs for whose objects a destroy keeps a Namespace.
func (r *Record) Groups(stored Spec) []string {
	var groups []string
	for _, m := range r.members {
		if m.ref.IsCRD() && stored.looksInto(m.ref) {
			groups = append(groups, m.ref.DefinedGroup())
		}
	}
	slices.Sort(groups)
	return slices.Compact(groups)
}
