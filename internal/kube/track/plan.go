package track

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/describe"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/engine"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/notice"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/visit"
)

// Proposal is a configuration beside the state of an existing resource.
type Proposal struct {
	Old, New Body
	// Unknown says that a part of the new body is only known at apply. New then holds just its
	// Ref, which is zero unless the whole identity is known.
	Unknown bool
	// Reapply says that something beside the body calls for an apply, such as a changed argument.
	Reapply bool
	// Restore says that state must take the body in another form, or once more.
	Restore bool
	// ForceNew replaces the object on any change of the body, and for an unknown one.
	ForceNew bool
	// IgnoreDrift says that what others did to the object is no reason to apply.
	IgnoreDrift bool
	// NeverReplace rules out a replacement for an immutable field.
	NeverReplace bool
	// ReplaceOnImmutable replaces an object of any kind that holds no data, if the server refuses the edit in place.
	ReplaceOnImmutable bool
	// ReplacesItself says that the caller replaces the object within an update, as a bundle does.
	// Without ReplaceOnImmutable, that is only for a Job's template.
	ReplacesItself bool
	// Migrates says that the caller migrates the objects of a CRD that drops a stored version.
	Migrates bool
	Options  engine.ApplyOptions
	// Check, if set, validates an edited body and returns it as it will be sent.
	Check func(object.Object) (object.Object, error)
}

// Verdict is a planned action with its explanation.
type Verdict struct {
	Action Action
	// Summary explains an Update or a Store. It is empty where it cannot be known until apply.
	Summary string
	// Edits are the changed paths. Notes are the lines that follow them, such as those of drift.
	Edits []describe.Edit
	Notes []string
	// Paths are those that the write changes in the cluster, for callers that act on them. Of very many, some may be missing.
	Paths []object.Path
	// SecurityDrift says that the update repairs RBAC or pod security.
	SecurityDrift bool
	// Pending says that the last apply did not finish its wait.
	Pending bool
	// Replaces says that an Update makes the object anew, and MayReplace that only its apply can tell.
	Replaces, MayReplace bool
}

// Plan decides what to do with an existing resource. It gathers the facts, and leaves the choice to decide.
func (r *Record) Plan(ctx context.Context, cluster Cluster, p Proposal) (Verdict, error) {
	r.DropPlan()
	p.New = r.masking(p.New)
	known, err := r.firstFacts(ctx, cluster, p)
	if err != nil {
		return Verdict{}, err
	}
	var found findings
	if known.needsSurvey() {
		found, err = r.survey(ctx, cluster, p)
		if err != nil {
			return Verdict{}, err
		}
		known.noBody = found.noBody
		onlyDrift := !known.edited && !r.Adopted()
		known.differs = found.differs && (!onlyDrift || !p.IgnoreDrift)
		known.immutable = found.replacement == replaced && !p.ReplacesItself
	}
	action := decide(known)
	if action == Store {
		r.stored.Planned = Store
	}
	if action == Keep || action == Replace || p.Unknown {
		return Verdict{Action: action}, nil
	}
	if p.ReplacesItself && found.replacement != notReplaced {
		r.stored.Planned = Replace
	}
	return Verdict{
		Action:        action,
		Summary:       r.summary(ctx, found, p.New.Ref, action),
		Edits:         found.edits,
		Notes:         found.notes,
		Paths:         found.paths,
		Pending:       r.stored.Pending,
		SecurityDrift: r.stored.SecurityDrift,
		Replaces:      found.replacement == replaced,
		MayReplace:    p.ReplacesItself && found.replacement == perhapsReplaced,
	}, nil
}

func (r *Record) firstFacts(ctx context.Context, cluster Cluster, p Proposal) (facts, error) {
	known := facts{
		unknownBody:  p.Unknown,
		edited:       !p.Unknown && p.Old.Digest != p.New.Digest,
		forceNew:     p.ForceNew,
		reapply:      p.Reapply,
		restore:      p.Restore,
		needsApply:   r.NeedsApply(),
		unchecked:    r.stored.Unchecked,
		otherCluster: visit.PlaceOf(ctx) != visit.Same,
	}
	if r.Adopted() {
		known.origin = r.State()
	}
	if place := visit.PlaceOf(ctx); place.Elsewhere() || place == visit.Unknown && p.Unknown {
		// The body may be unknown only since the cluster is, and a guess must not delete an object.
		known.forceNew = false
	}
	if p.IgnoreDrift {
		known.needsApply = r.stored.Pending
		known.unchecked = false
	}
	if p.Unknown && p.New.Ref == (object.Ref{}) {
		// A guess must not delete an object.
		return known, nil
	}
	same, err := r.sameObject(ctx, cluster, p.Old.Ref, p.New.Ref)
	known.otherObject = !same
	return known, err
}

// sameObject reports whether two references name one object. A resource that was imported or
// moved is never replaced, so there a difference is an error.
func (r *Record) sameObject(ctx context.Context, cluster Cluster, old, next object.Ref) (bool, error) {
	if old.Scoped(true).Same(next.Scoped(true)) {
		return true, nil
	}
	if old.Scoped(false).Same(next.Scoped(false)) {
		// Only the namespace differs, which means nothing to a cluster-scoped object.
		resolved, err := r.locate(ctx, cluster, old)
		if err != nil {
			return false, err
		}
		if resolved.Namespace == "" {
			return true, nil
		}
	}
	if r.Adopted() {
		return false, &OtherObjectError{Held: old, Configured: next, Origin: r.State()}
	}
	return false, nil
}

// locate is Resolve, and asks the cluster if need be.
func (r *Record) locate(ctx context.Context, cluster Cluster, ref object.Ref) (object.Ref, error) {
	if resolved, known := r.Resolve(ref); known {
		return resolved, nil
	}
	eng, err := cluster.Engine()
	if err != nil {
		return ref, err
	}
	target, err := eng.Locate(ctx, ref)
	return target.Ref(), err
}

// summary words an Update or a Store. What was read from the cluster may differ when the change
// is planned again at apply, so that goes into a warning instead.
func (r *Record) summary(ctx context.Context, found findings, ref object.Ref, action Action) string {
	lines := slices.Concat(describe.LinesOf(found.edits), found.notes)
	if found.fromCluster {
		if resolved, known := r.Resolve(ref); known {
			ref = resolved
		}
		warnOfLiveChanges(ctx, ref, lines)
		return ""
	}
	if !found.differs && visit.PlaceOf(ctx) != visit.Same {
		// The plan at apply may find nothing to do.
		return ""
	}
	switch {
	case action == Store:
		lines = []string{"Only the state changes. Nothing is written to the cluster."}
	case r.Adopted():
		lines = slices.Insert(slices.Clone(lines), 0, "The configuration is applied over the "+string(r.State())+" object. No field is removed.")
	case r.stored.Pending:
		lines = slices.Insert(slices.Clone(lines), 0, "The last apply did not finish its wait.")
	case len(lines) == 0:
		lines = []string{"The body is applied again."}
	}
	// The version sets the text apart from the last one, so that Terraform prints it.
	return fmt.Sprintf("From resourceVersion %s:\n%s\n", r.stored.Seen, strings.Join(lines, "\n"))
}

func warnOfLiveChanges(ctx context.Context, ref object.Ref, lines []string) {
	if len(lines) == 0 {
		return
	}
	// Terraform folds warnings that share a summary, so each has its own.
	notice.Warn(ctx, "Changes to "+ref.String(), "Live value -> configured value:\n\n  "+strings.Join(lines, "\n  "))
}
