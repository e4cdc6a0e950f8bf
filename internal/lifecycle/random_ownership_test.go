package lifecycle_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/kubetest"
	"github.com/kubemux/terraform-provider-kubemux/internal/dev/providertest"
	"github.com/kubemux/terraform-provider-kubemux/internal/dev/testcluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/claims"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

var (
	ownershipSeed   = flag.Uint64("ownership.seed", 1, "seed of the random ownership run")
	ownershipRounds = flag.Int("ownership.rounds", 10, "number of rounds of the random ownership run")
)

// roundsPerSeed splits a long run into short ones, which run side by side and are quick to repeat.
const roundsPerSeed = 25

// unmanagedObjects share a kind or a name with the managed ones.
var unmanagedObjects = []string{"v1 ConfigMap a", "v1 Secret e", "v1 ServiceAccount c", "v1 ConfigMap stranger"}

// ownershipRun is the state of TestRandomOwnership.
type ownershipRun struct {
	w      *workspace
	proxy  *testcluster.Proxy
	random *rand.Rand
	config *arrangement
	// accepted is the last configuration whose plan was not refused.
	accepted *arrangement
	// elsewhere has objects of all the same names, on another cluster.
	elsewhere *kubetest.Scope
	// untouched maps each unmanaged object to its resourceVersion.
	untouched map[string]string
	// adopted holds what a bundle may have adopted in a first apply that failed. It may stay when nobody wants it.
	adopted map[string]bool

	failures, kills, forgotten, refusals, rivals, swaps int
}

// The seed fixes the configurations and the faults. The order in which resources are applied is left to chance.
func TestRandomOwnership(t *testing.T) {
	t.Parallel()
	for done := 0; done < *ownershipRounds; done += roundsPerSeed {
		seed := *ownershipSeed + uint64(done/roundsPerSeed)
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			runOwnership(t, seed, min(roundsPerSeed, *ownershipRounds-done))
		})
	}
}

func runOwnership(t *testing.T, seed uint64, rounds int) {
	w := providertest.New(t)
	random := rand.New(rand.NewPCG(seed, 0))
	run := &ownershipRun{
		w: w, proxy: w.Proxy(), random: random, config: newArrangement(random),
		untouched: map[string]string{}, adopted: map[string]bool{},
	}
	run.accepted = run.config.clone()
	run.elsewhere = secondCluster(w, widgetDefinition("Namespaced"))
	w.Put(widgetDefinition("Namespaced"))
	awaitWidgets(w.Scope)
	awaitWidgets(run.elsewhere)
	run.elsewhere.Put(providertest.Documents(documentsFor(managedObjects)...))
	for _, name := range unmanagedObjects {
		w.Put(documentFor(name))
		run.untouched[name] = w.Require(name).ResourceVersion()
	}
	for round := range rounds {
		t.Logf("round %d", round+1)
		run.round()
	}
	w.Destroy()
	run.config = &arrangement{bundles: [2]*placement{{}, {}}}
	run.check()
	t.Logf("seed %d: %d rounds, %d refused plans, %d failed applies, %d kills, %d runs beside another, %d swaps of the cluster, %d claims cleared by hand",
		seed, rounds, run.refusals, run.failures, run.kills, run.rivals, run.swaps, run.forgotten)
}

// round ends with an apply that succeeds. Others may fail or be killed before it.
func (r *ownershipRun) round() {
	for r.random.IntN(4) == 0 {
		r.refactor()
		r.keepingData(r.failApply)
	}
	r.refactor()
	r.w.T.Log("apply:", r.config)
	r.keepingData(func() {
		switch r.random.IntN(3) {
		case 0:
			r.killApply()
			r.finish(r.w.Run())
		case 1:
			r.finish(r.runBesideAnother())
		default:
			r.finish(r.w.Run())
		}
		r.check()
		// A single resource adds its claim one apply after a bundle has joined it. Not every user runs that apply.
		if r.random.IntN(2) == 0 {
			r.w.Converges()
			r.check()
		}
	})
	if r.random.IntN(3) == 0 {
		r.swapCluster()
	}
}

// finish follows the advice of a kubernetes_manifest that has found its object: import it, and apply again.
// Any other error ends the test.
func (r *ownershipRun) finish(result providertest.Result) {
	refusals := strings.Count(result.Errors, "Error: Object already exists ("+providertest.Manifest.Type+".")
	if refusals == 0 || refusals < strings.Count(result.Errors, "Error: ") {
		r.checkPlanCameTrue(result.Succeeded())
		return
	}
	for _, p := range r.config.resources() {
		if strings.Contains(result.Errors, "("+p.address()+")") && r.w.Get(p.objects[0]) != nil {
			r.w.T.Log("import:", p.name)
			r.w.Import(p.address(), r.w.Ref(p.objects[0]).Scoped(kindOf(p.objects[0]) != "Namespace").ID())
		}
	}
	r.w.Apply()
}

// refactor edits the configuration. Like a user, it takes back an edit whose plan is refused, and makes another.
func (r *ownershipRun) refactor() {
	const tries = 20
	for range tries {
		for range 1 + r.random.IntN(4) {
			r.config.change()
		}
		plan := r.w.Config(r.config.blocks(nil, "")...).TryPlan()
		if plan.Errors == "" {
			r.accepted = r.config.clone()
			return
		}
		same(r.w, "the number of other errors", strings.Count(plan.Errors, "Error: ")-strings.Count(plan.Errors, "Error: "+dataRefusal), 0)
		r.refusals++
		r.config = r.accepted.clone()
	}
	r.w.T.Fatalf("%d edits in a row were refused:\n%s", tries, r.w.TryPlan().Errors)
}

func (r *ownershipRun) failApply() {
	broken := r.config.bundles[r.random.IntN(len(r.config.bundles))]
	refused := []string{refusedEarly, refusedLate}[r.random.IntN(2)]
	if len(broken.objects) == 0 {
		return
	}
	r.w.T.Logf("fail %s (late: %t): %s", broken.name, refused == refusedLate, r.config)
	var found []string
	for _, name := range broken.objects {
		if r.w.Get(name) != nil || len(r.config.holders(name)) > 1 {
			found = append(found, name)
		}
	}
	r.w.Config(r.config.blocks(broken, refused)...).Fails()
	r.failures++
	if r.w.Tainted(broken.address()) {
		for _, name := range found {
			r.adopted[name] = true
		}
	}
}

func (r *ownershipRun) killApply() {
	fatal := 1 + r.random.Int64N(12)
	var requests atomic.Int64
	kill := providertest.Kill{
		At:    func(*http.Request) bool { return requests.Add(1) == fatal },
		Lands: r.random.IntN(2) == 0,
	}
	result := r.w.RunKilled(r.proxy, kill)
	if requests.Load() < fatal {
		r.finish(result)
		return
	}
	r.w.T.Logf("killed at request %d (landed: %t)", fatal, kill.Lands)
	result.Failed()
	r.kills++
	r.clearForgottenClaims()
}

// clearForgottenClaims does as the guide says for a bundle that is in no state. That is what a first
// apply leaves if it is killed after its last write, when nothing in the cluster tells it from a success.
func (r *ownershipRun) clearForgottenClaims() {
	known := append(r.bundleIDs(), claims.Single, claims.Unfinished)
	marks := map[string]claims.Claims{}
	for _, name := range ownedObjects {
		marks[name] = claims.Of(r.w.Get(name))
		for _, attempt := range marks[name].Attempts() {
			known = append(known, attempt.ID)
		}
	}
	for name, found := range marks {
		for _, id := range marks[name].Holders {
			if slices.Contains(known, id) {
				continue
			}
			found = found.Leave(id)
			r.w.Edit(name, `{"metadata": {"annotations": `+string(object.JSON(found.Annotations()))+`}}`)
			r.forgotten++
		}
	}
}

func (r *ownershipRun) check() {
	for _, name := range managedObjects {
		live := r.w.Get(name)
		switch {
		case len(r.config.holders(name)) > 0:
			stays(r.w, name)
			delete(r.adopted, name)
		case live == nil:
			delete(r.adopted, name)
		case r.mayBeLeft(name, live):
		case !r.adopted[name]:
			r.w.T.Fatalf("%s is left, with the marks %+v", name, claims.Of(live))
		}
	}
	for name, version := range r.untouched {
		r.w.Holds(name, "metadata.resourceVersion", version)
	}
}
