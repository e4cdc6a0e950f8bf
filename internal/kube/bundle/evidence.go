package bundle

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/builtin"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/claims"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/engine"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// This file tells an install from an upgrade: by state where that is enough, and else by the cluster.

// occasion says which hooks an apply runs. Its texts go from a plan to its apply.
type occasion string

const (
	// repair runs none.
	repair  occasion = ""
	install occasion = "install"
	upgrade occasion = "upgrade"
	// undecided is an install or an upgrade. Only the cluster can say which.
	undecided occasion = "undecided"
)

func (o occasion) phases() (before, after phase) {
	if o == upgrade {
		return preUpgrade, postUpgrade
	}
	return preInstall, postInstall
}

// occasionByState makes no request.
func (r *Record) occasionByState(next release, spec, prior Spec) occasion {
	reruns := spec.Rerun != prior.Rerun && spec.Rerun != ""
	switch {
	case len(next.hooks) == 0:
		return repair
	case r.creating:
		return undecided
	case r.isInterrupted(), reruns && strings.HasPrefix(spec.Rerun, string(install)):
		return install
	case prior.Unfinished, len(r.witnessesSeen(next, prior)) == 0:
		return undecided
	case reruns, r.differsFrom(next, prior):
		return upgrade
	}
	return repair
}

// isInterrupted reports whether a member tells of an install or a destroy that has not ended.
func (r *Record) isInterrupted() bool {
	for _, m := range r.members {
		if m.record.Progress() != "" {
			return true
		}
	}
	return false
}

// differsFrom reports whether these are other documents than the ones whose hooks last ran to their end.
func (r *Record) differsFrom(next release, prior Spec) bool {
	if r.released == next.digest || r.released == "" {
		return r.released == ""
	}
	// The digest in state may be that of another version of the provider, which read the same text differently.
	last, _ := prior.release() // Without the body, the digest in state decides.
	return last.digest != next.digest
}

// witnesses returns those of some objects whose presence shows that a release is installed. They are the ones that an
// uninstall deletes, since the others may be left from one. If any is where the hooks run, only those count:
// what the hooks have made is lost with that namespace, whatever is left outside it.
func (r release) witnesses(refs map[string]object.Ref, outlasts func(key string) bool) []string {
	hookNamespaces := map[string]bool{}
	for _, each := range r.hooks {
		hookNamespaces[namespaceOf(each.Ref())] = true
	}
	isTwin := map[string]bool{}
	for _, key := range twinsOf(r.hooks) {
		isTwin[key] = true
	}
	all := slices.Sorted(maps.Keys(refs))
	var deleted, nearHooks []string
	for _, key := range all {
		document := r.objects[key].head.Object
		if slices.Contains(HoldsOthers, refs[key].Kind) || isKept(document) || isTwin[key] || outlasts(key) {
			continue
		}
		deleted = append(deleted, key)
		if namespace := namespaceOf(refs[key]); namespace != "" && hookNamespaces[namespace] {
			nearHooks = append(nearHooks, key)
		}
	}
	switch {
	case len(nearHooks) > 0:
		return nearHooks
	case len(deleted) > 0:
		return deleted
	}
	return all
}

// ownWitnesses returns the witnesses among the release's own objects.
func (r release) ownWitnesses(spec Spec) []string {
	return r.witnesses(r.objects.refs(), func(key string) bool {
		return spec.sparedByRule(spec.settingsFor(r.objects[key].head.Object))
	})
}

func isKept(o object.Object) bool { return claims.KeptByPolicy(o) || claims.KeptBySyncOption(o) }

// witnessesSeen returns the witnesses that the last refresh has found.
func (r *Record) witnessesSeen(next release, prior Spec) []string {
	had := r.refs()
	for _, id := range r.stillGone() {
		had[builtin.Key(refOf(id))] = refOf(id)
	}
	if r.hasUnrecorded() {
		// What was gone has been forgotten with private state.
		last, _ := prior.release() // Without the body, the members decide.
		maps.Copy(had, last.objects.refs())
	}
	if r.leavesANamespace(next) {
		// The release may be moving to one in which its hooks have never run.
		maps.Copy(had, next.objects.refs())
	}
	outlasts := func(key string) bool {
		m := r.members[key]
		return m != nil && (m.keptBy() != "" || m.ruled.Spared || m.expires)
	}
	return slices.DeleteFunc(next.witnesses(had, outlasts), func(key string) bool {
		return r.applied(key) == nil || r.members[key].record.Terminating()
	})
}

// HasLostRelease reports whether the last refresh has found none of the objects that show an installed release.
func (r *Record) HasLostRelease(stored Spec) bool {
	last, _ := stored.release() // Without the body, the members decide.
	return len(r.witnessesSeen(last, stored)) == 0
}

func (r *Record) leavesANamespace(next release) bool {
	used := map[string]bool{"": true}
	for _, d := range next.objects {
		used[namespaceOf(d.Ref())] = true
	}
	for _, m := range r.members {
		if !used[m.resolved().Namespace] {
			return true
		}
	}
	return false
}

func (r *Record) hasUnrecorded() bool {
	for _, m := range r.members {
		if m.unrecorded || m.digest == "" {
			return true
		}
	}
	return false
}

// finding is what the cluster says of a release.
type finding struct {
	occasion occasion
	// held says that another bundle has the release. Terraform may be replacing that one.
	held bool
}

// maxWitnesses bounds the objects that are read to find a release.
const maxWitnesses = parallelism

// reader returns the marks of an object, or nil if it is missing.
type reader func(context.Context, object.Ref) (object.Object, error)

// asItIs reads from the cluster.
func asItIs(eng *engine.Engine) reader {
	return func(ctx context.Context, ref object.Ref) (object.Object, error) {
		live, err := eng.Metadata(ctx, ref)
		return claims.OnlyMarks(live), err
	}
}

// asThisRunFoundIt lets a plan get the same answer when it is made again within the apply.
func asThisRunFoundIt(eng *engine.Engine) reader {
	return func(ctx context.Context, ref object.Ref) (object.Object, error) {
		marks, err := asItIs(eng)(ctx, ref)
		if target, err := eng.Locate(ctx, ref); err == nil {
			// The document of a cluster-scoped kind may have a namespace.
			ref = target.Ref()
		}
		// This is asked last, since a write is noted before it is made.
		if before, touched := eng.Ledger().Before(ref); touched {
			return before, nil
		}
		return marks, err
	}
}

// find looks for the release in the cluster.
func (r release) find(ctx context.Context, marksOf reader, spec, prior Spec) (finding, error) {
	read := func(key string) (object.Object, error) { return marksOf(ctx, r.objects[key].Ref()) }
	keys := r.ownWitnesses(spec)
	witnesses, err := inParallel(keys[:min(len(keys), maxWitnesses)], read)
	if err != nil {
		return finding{}, err
	}
	var all []object.Object
	if slices.ContainsFunc(witnesses, func(live object.Object) bool { return len(claims.Of(live).Holders) > 0 }) {
		// Any object may have the note of a holder that is not installed.
		all, err = inParallel(slices.Sorted(maps.Keys(r.objects)), read)
	}
	return weigh(witnesses, all, spec.ID, prior.Unfinished), err
}

// weigh judges the live witnesses of a release, among all its objects. One that is missing is nil.
// Helm's mark or the bundle's own on one witness is enough. Another bundle may share an object, so it must hold most.
func weigh(witnesses, all []object.Object, id string, unfinished bool) finding {
	interrupted := map[string]bool{}
	for _, live := range all {
		marks := claims.Of(live)
		for _, holder := range marks.Holders {
			interrupted[holder] = interrupted[holder] || marks.ProgressOf(holder) != ""
		}
	}
	isInstalled := false
	byOthers := 0
	for _, live := range witnesses {
		marks := claims.Of(live)
		holders := marks.Others(claims.Single)
		provesNothing := func(holder string) bool {
			neverSucceeded := holder == claims.Unfinished || holder == id && unfinished
			return interrupted[holder] || neverSucceeded && marks.Created(holder)
		}
		if live == nil || slices.ContainsFunc(holders, provesNothing) {
			continue
		}
		byHelm := live.String("metadata", "annotations", claims.HelmRelease) != "" && !claims.KeptByPolicy(live)
		isInstalled = isInstalled || marks.Has(id) || byHelm && !slices.ContainsFunc(holders, marks.Created)
		if len(holders) > 0 && !marks.Has(id) {
			byOthers++
		}
	}
	if isInstalled || 2*byOthers > len(witnesses) {
		return finding{occasion: upgrade, held: byOthers > 0}
	}
	return finding{occasion: install}
}
