package lifecycle_test

import (
	"slices"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/providertest"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/claims"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// keepingData is the oracle for data: what exists before some runs, and is wanted by them, keeps its UID.
func (r *ownershipRun) keepingData(runs func()) {
	r.w.T.Helper()
	kept := keeps(r.w, r.existingData(func(name string) bool { return len(r.config.holders(name)) > 0 })...)
	runs()
	kept()
}

func (r *ownershipRun) existingData(wanted func(name string) bool) []string {
	return slices.DeleteFunc(slices.Clone(managedObjects), func(name string) bool {
		live := r.w.Get(name)
		return !holdsData(name) || !wanted(name) || live == nil || live.Terminating()
	})
}

// mayBeLeft reports whether an object that nobody wants is one that the guide says stays.
func (r *ownershipRun) mayBeLeft(name string, live object.Object) bool {
	holders := claims.Of(live).Holders
	switch {
	case live.Terminating():
		return true
	case len(holders) == 0:
		// A bundle without also_prune lets go of these.
		return kindOf(name) == "PersistentVolumeClaim" || kindOf(name) == "Namespace"
	}
	// A bundle that was replaced prunes data with its next apply.
	return holdsData(name) && !slices.ContainsFunc(holders, func(id string) bool { return !slices.Contains(r.bundleIDs(), id) })
}

func (r *ownershipRun) bundleIDs() []string {
	var ids []string
	for _, address := range r.w.Addresses() {
		ids = append(ids, r.w.Attribute(address, "id"))
	}
	return ids
}

// runBesideAnother applies while a second process applies and destroys a bundle of another state.
// That one shares some of the objects which a bundle here has claimed, and goes on holding.
func (r *ownershipRun) runBesideAnother() providertest.Result {
	shared := []string{"v1 ConfigMap rival"}
	for _, p := range r.config.bundles {
		if !slices.Contains(r.w.Addresses(), p.address()) {
			continue
		}
		for _, name := range p.objects {
			claimed := claims.Of(r.w.Get(name)).Has(r.w.Attribute(p.address(), "id"))
			if r.random.IntN(2) == 0 && claimed && !slices.Contains(shared, name) {
				shared = append(shared, name)
			}
		}
	}
	r.w.T.Log("beside:", shared)
	r.rivals++
	rival := providertest.In(r.w.Scope)
	rival.Config(bundleOf("rival", documentsFor(shared)...))
	failures := make(chan string, 1)
	go func() { failures <- rival.Run().Errors + rival.TryDestroy().Errors }()
	result := r.w.Run()
	same(r.w, "the errors of the second process", <-failures, "")
	r.w.Gone(shared[0])
	return result
}

// swapCluster runs the state against the second cluster, in one of the ways that this happens by mistake.
func (r *ownershipRun) swapCluster() {
	if len(r.w.Addresses()) == 0 {
		return
	}
	r.swaps++
	edited := r.config.clone()
	edited.change()
	mistaken := r.w.Fork().Config(edited.blocks(nil, "")...)
	mistaken.NoRefresh = r.random.IntN(2) == 0
	connect := func() { mistaken.Connect(r.elsewhere) }
	var result providertest.Result
	switch r.random.IntN(3) {
	case 0:
		connect()
		result = mistaken.Run()
	case 1:
		connect()
		result = mistaken.TryDestroy()
	default:
		result = mistaken.Config().RunSaved(connect)
	}
	result.Failed().Has(otherCluster)
	r.elsewhere.WroteNothing()
}
