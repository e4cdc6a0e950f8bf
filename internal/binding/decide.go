package binding

import (
	"slices"

	"github.com/kubemux/terraform-provider-kubemux/internal/explain"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/cluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/visit"
)

// evidence is all that the place of a resource depends on.
type evidence struct {
	stored  record
	current cluster.Identity
	found   visit.Findings
	// accepted is the ID of the cluster that the user lets the state take over, or "".
	accepted string
	// createdHere reports whether this run has made an object.
	createdHere func(object.Ref) bool
}

// decide says how the cluster relates to the state, or fails if it has somebody else's objects.
func decide(e evidence) (visit.Place, error) {
	if e.found.Recognized || e.stored.Same(e.current) {
		return visit.Same, nil
	}
	if len(e.found.Namesakes) == 0 {
		return visit.Empty, nil
	}
	at := slices.IndexFunc(e.found.Namesakes, e.isForeign)
	switch {
	case at < 0, e.current.Is(e.accepted):
		return visit.Occupied, nil
	case !e.stored.isBound():
		// It may have been restored from a backup, and nothing says otherwise.
		return visit.Same, nil
	}
	return visit.Same, e.refusal(e.found.Namesakes[at].Ref)
}

// isForeign is false for what came with a cluster that the apply under way has made, or was put there since.
func (e evidence) isForeign(namesake visit.Namesake) bool {
	isNewerThanPlan := !e.stored.Skipped.IsZero() && !namesake.Created.Before(e.stored.Skipped)
	return !isNewerThanPlan && !e.createdHere(namesake.Ref)
}

func (e evidence) refusal(ref object.Ref) error {
	return explain.Problemf("The state belongs to another cluster",
		"%s: this resource was applied to the cluster %s, but the provider is connected to the cluster %s, "+
			"which has another object of that name. It was not changed.\n\n"+
			"Check the workspace, the backend, and the provider's host and kubeconfig context. "+
			"If this cluster is to take the place of the other, as after a restore, apply once with\n\n  KUBEMUX_ACCEPT_CLUSTER=%s\n\n"+
			"and Terraform takes its objects over", ref, e.stored.Identity, e.current, e.current.ID())
}
