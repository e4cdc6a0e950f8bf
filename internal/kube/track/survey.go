package track

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/describe"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/engine"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/fields"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/notice"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// findings is what an update would change.
type findings struct {
	// old is the last body, or the live object. It is nil if neither is at hand.
	old     object.Object
	differs bool
	edits   []describe.Edit
	paths   []object.Path
	// notes follow the edits: what else the apply does, and the recorded drift.
	notes []string
	// fromCluster says that the old side was read just now.
	fromCluster bool
	// noBody says that the configuration is only a stub.
	noBody      bool
	replacement replacement
}

// survey compares the new body with the old one, and checks an edit.
func (r *Record) survey(ctx context.Context, cluster Cluster, p Proposal) (findings, error) {
	desired, err := p.New.loadIfStored()
	if err != nil {
		return findings{}, err
	}
	if desired == nil {
		return withoutBody(ctx, p)
	}
	found, err := r.findChanges(ctx, cluster, p, desired)
	if err != nil {
		return findings{}, err
	}
	if p.Old.Digest != p.New.Digest || r.Adopted() {
		warnOfStoredVersions(ctx, cluster, p, found, desired)
		found.replacement, err = r.checkEdit(ctx, cluster, p, found.old, desired)
	}
	return found, err
}

// withoutBody is for a configuration that is only a stub, as it is under ignore_changes with state_storage = "hash".
func withoutBody(ctx context.Context, p Proposal) (findings, error) {
	if p.Old.Digest != p.New.Digest {
		return findings{}, ErrStub(p.New.Ref.String())
	}
	notice.Warn(ctx, "There is no body to apply", fmt.Sprintf(
		"%s: the object or its resource has changed, but state holds only the digest of its body, and ignore_changes hides "+
			"the configured one. Nothing is written to the cluster. Remove ignore_changes for one apply to bring the object in line.", p.New.Ref))
	return findings{noBody: true}, nil
}

// findChanges compares the two bodies, and adds the recorded drift. It needs no request while state has the old body.
func (r *Record) findChanges(ctx context.Context, cluster Cluster, p Proposal, desired object.Object) (findings, error) {
	old, err := p.Old.loadIfStored()
	if err != nil {
		return findings{}, err
	}
	if old == nil || r.stored.Unchecked {
		return r.findInCluster(ctx, cluster, p, desired)
	}
	found := findings{old: old}
	if r.Adopted() {
		// The old body is the live object, of which the first apply removes nothing.
		old = old.Sendable()
		changes := Adoption(desired, old, p.New.Ignore)
		found.differs = len(changes) > 0
		found.edits = p.New.Tell(changes, old, desired)
	} else if p.Old.Digest != p.New.Digest {
		before, after := old.Sendable(), desired.Sendable()
		// Both name the same object, so a namespace that differs means nothing.
		before.Remove("metadata", "namespace")
		after.Remove("metadata", "namespace")
		found.differs = !object.Equal(object.WithoutNulls(map[string]any(before)), object.WithoutNulls(map[string]any(after)))
		edits := describe.Edits(before, after)
		found.edits = p.New.Tell(edits, before, after)
		found.paths = pathsOf(edits)
	}
	if r.stored.Unclaimed {
		found.notes = append(found.notes, "The object gets this resource's mark, so that no other resource deletes it.")
	}
	if len(r.stored.Drift) > 0 {
		heading := "Changed outside Terraform (live -> configured):"
		if found.differs {
			// The refresh knew only the old body, whose values the edit may change again.
			heading = "Changed outside Terraform (live -> last applied):"
		}
		found.notes = slices.Concat(found.notes, []string{heading}, r.recordedDrift(p.New))
	}
	exposed, err := r.warnOfUnignored(ctx, cluster, p, desired)
	found.paths = slices.Concat(found.paths, r.driftedPaths(), pathsOf(exposed))
	return found, err
}

// warnOfUnignored shows the live values that an apply overwrites because they are no longer ignored. No refresh has compared them.
func (r *Record) warnOfUnignored(ctx context.Context, cluster Cluster, p Proposal, desired object.Object) ([]fields.Change, error) {
	lifted := slices.ContainsFunc(p.Old.Ignore, func(pattern string) bool { return !slices.Contains(p.New.Ignore, pattern) })
	if !lifted || r.Adopted() || !cluster.Known() {
		return nil, nil
	}
	eng, err := cluster.Engine()
	if err != nil {
		return nil, err
	}
	live, err := eng.Get(ctx, p.Old.Ref)
	if err != nil || live == nil {
		return nil, err
	}
	exposed := fields.Where(r.differences(p.New.pair(eng, desired, desired, live).Drift()), func(change fields.Change) bool {
		return p.Old.Ignore.Cover(change.Path)
	})
	warnOfLiveChanges(ctx, p.New.Ref, p.New.Describe(exposed, live, desired))
	return exposed, nil
}

// findInCluster compares the new body with the live object. Any edit is applied, even one that changes nothing there.
func (r *Record) findInCluster(ctx context.Context, cluster Cluster, p Proposal, desired object.Object) (findings, error) {
	found := findings{differs: p.Old.Digest != p.New.Digest, fromCluster: true}
	if !cluster.Known() {
		return found, nil
	}
	eng, err := cluster.Engine()
	if err != nil {
		return found, err
	}
	found.old, err = eng.Get(ctx, p.Old.Ref)
	if err != nil {
		return found, err
	}
	// The object still has the managers of the last apply.
	b := p.New
	b.Method = p.Old.Method
	var changes []fields.Change
	switch live := found.old; {
	case live == nil, r.Adopted():
		changes = Adoption(desired, live, b.Ignore)
	case found.differs:
		// What the record leaves in doubt cannot be judged against another body.
		changes = r.differences(b.pair(eng, engine.RecordedBody(live, b.Method), desired, live).Drift())
		changes = describe.LiveEdits(live, desired, changes, b.Ignore)
		found.paths = pathsOf(r.editsOfIgnored(eng, b, desired, live))
	default:
		changes = r.drifts(ctx, eng, b, desired, live, Judge{})
	}
	found.differs = found.differs || len(changes) > 0
	found.edits = b.Tell(changes, found.old, desired)
	found.paths = append(found.paths, pathsOf(changes)...)
	return found, nil
}

// checkEdit validates a changed body, and says whether it calls for a replacement.
func (r *Record) checkEdit(ctx context.Context, cluster Cluster, p Proposal, old, desired object.Object) (replacement, error) {
	sent, err := through(p.Check, desired)
	if err != nil {
		return notReplaced, err
	}
	mayReplace := old != nil && r.mayReplace(p, old, desired)
	eng, err := cluster.Engine()
	if err != nil && mayReplace {
		// What cannot be checked at plan is checked at apply.
		return perhapsReplaced, nil
	}
	if err != nil || old == nil {
		return notReplaced, nil //nolint:nilerr // The apply checks this too.
	}
	// Where state lacks the last body, old is the live object. The dry run must not remove what the server put in it.
	last, err := p.Old.loadIfStored()
	if err != nil {
		return notReplaced, err
	}
	options := p.Options
	options.Past = r.past(eng, p.Old, options.Past.Method, last)
	// Terraform deletes on the plan's word alone. A caller that replaces the object itself checks again first.
	refreshed := eng.Refreshed(r.stored.LiveUID)
	if mayReplace && p.ReplacesItself {
		answer, err := askReplacement(ctx, eng, old, sent, options)
		if answer == replaced {
			// Where Terraform replaces the object, this is for the plan of the create.
			err = eng.CheckReplacement(ctx, sent)
		}
		return answer, err
	}
	if mayReplace && refreshed && !r.KeptByPolicy() {
		answer, err := askReplacement(ctx, eng, old, sent, options)
		if err != nil || answer == replaced {
			return answer, err
		}
	}
	err = eng.CheckImmutable(ctx, old, desired, func(live object.Object) error {
		_, err := eng.Preview(ctx, sent, live, options)
		return err
	})
	refusal, refused := errors.AsType[*engine.ImmutableError](err)
	replacesUnasked := !p.NeverReplace && !p.ReplacesItself && !r.Adopted() && refreshed
	if refused && refusal.Replaceable && replacesUnasked {
		return replaced, nil
	}
	return notReplaced, err
}

// through passes a body through a step that may be nil.
func through(step func(object.Object) (object.Object, error), body object.Object) (object.Object, error) {
	if step == nil {
		return body, nil
	}
	return step(body)
}
