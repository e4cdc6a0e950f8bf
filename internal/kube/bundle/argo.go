package bundle

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/claims"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/ready"
)

// argo starts the hooks of a wave together, and cleans up when the whole sync has ended. It reads Helm's annotations too:
// https://github.com/argoproj/argo-cd/tree/37ee0097cf/gitops-engine/pkg/sync
// https://github.com/argoproj/argo-cd/blob/37ee0097cf/controller/hook.go
type argo struct{}

const (
	argoHook   = "argocd.argoproj.io/hook"
	argoWave   = "argocd.argoproj.io/sync-wave"
	argoPolicy = "argocd.argoproj.io/hook-delete-policy"
)

var (
	// A sync does not tell an install from an upgrade.
	preSync  = []phase{preInstall, preUpgrade}
	postSync = []phase{postInstall, postUpgrade}

	argoPhases = map[string][]phase{
		"presync": preSync, "sync": {withWave}, "postsync": postSync, "syncfail": {onFailure},
		"predelete": {preDelete}, "postdelete": {postDelete}, "skip": nil,
	}
	argoPhasesOfHelm = map[string][]phase{
		"pre-install": preSync, "pre-upgrade": preSync, "post-install": postSync, "post-upgrade": postSync,
		"pre-delete": {preDelete}, "post-delete": {postDelete},
	}
	argoNames = map[phase]string{
		preInstall: "PreSync", preUpgrade: "PreSync", withWave: "Sync", postInstall: "PostSync", postUpgrade: "PostSync",
		onFailure: "SyncFail", preDelete: "PreDelete", postDelete: "PostDelete",
	}
	argoMoments = map[string]moment{"beforehookcreation": beforeRun, "hooksucceeded": afterSuccess, "hookfailed": afterFailure}
)

func (tool argo) read(d Document) (hook, bool) {
	o := d.head.Object
	names := hookNames(o)
	// Helm 2 marked CRDs as hooks, which they are not.
	if len(names) == 0 || slices.Equal(names, []string{"crd-install"}) {
		return hook{}, false
	}
	h := hook{Document: d, dialect: tool}
	h.weight, _, h.misread = waveOf(o)
	own := known(claims.Words(o, argoHook), argoPhases)
	if len(own) == 0 {
		own = known(claims.Words(o, claims.HelmHook), argoPhasesOfHelm)
	}
	if len(own) == 0 && !isNeverObject(o) {
		h.misread = []string{fmt.Sprintf("%q is not one of Argo CD's hooks, so the document is left out", names[0])}
	}
	h.phases = slices.Concat(own...)
	h.deleteAt = append(known(claims.Words(o, argoPolicy), argoMoments), known(claims.Words(o, helmPolicy), helmMoments)...)
	// Argo CD gives a hook with generateName a new name at each sync. Here it has one name, so its last run must go.
	if len(h.deleteAt) == 0 || generatedPrefix(o) != "" {
		h.deleteAt = append(h.deleteAt, beforeRun)
	}
	return h, true
}

// known returns the meanings of those words that have one.
func known[Meaning any](words []string, meanings map[string]Meaning) []Meaning {
	var found []Meaning
	for _, word := range words {
		if meaning, isKnown := meanings[word]; isKnown {
			found = append(found, meaning)
		}
	}
	return found
}

// waveOf reads the wave of a hook or of an object.
func waveOf(o object.Object) (wave int, named bool, misread []string) {
	wave, named, misread = wholeNumber(o, argoWave)
	if !named {
		wave, named, _ = wholeNumber(o, helmWeight)
	}
	return wave, named, misread
}

func (argo) nameOf(at phase) string { return argoNames[at] }

func (argo) compare(a, b hook) int {
	return cmp.Or(compareKinds(a, b), cmp.Compare(a.Ref().Name, b.Ref().Name))
}

func (argo) check(hook) ready.Check { return ready.Healthy }

func (argo) start(at phase, hooks []hook) []step {
	return []step{{verb: startHooks, phase: at, hooks: hooks}, {verb: await, phase: at, hooks: hooks}}
}

// endPhase cleans up after the phases that are not part of a sync that may yet succeed.
func (argo) endPhase(at phase, hooks []hook) []step {
	switch {
	case at.isOfDestroy():
		return []step{{verb: deleteHooks, phase: at, hooks: deletedAt(hooks, afterSuccess)}}
	case at == onFailure:
		return []step{{verb: deleteHooks, phase: at, hooks: deletedAt(hooks, afterFailure)}}
	}
	return nil
}

func (argo) endRun(hooks []hook) []step {
	return []step{{verb: deleteHooks, hooks: deletedAt(hooks, afterSuccess)}}
}

// abandon goes by the outcome of the sync, and not by that of each hook.
func (tool argo) abandon(steps []step) []hook {
	return deletedAt(ofDialect(startedBy(steps), tool), afterFailure)
}
