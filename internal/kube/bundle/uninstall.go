package bundle

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/builtin"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/claims"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/cluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/notice"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// This file is about the hooks of a destroy. Terraform stores nothing of a destroy that fails or is killed,
// so the object that goes last carries a note of the hooks that have run.

// remnant is what a member that is still in the cluster says of its release.
type remnant struct {
	ref object.Ref
	// held says that it has the bundle's claim, and shared that it has another's too.
	held, shared bool
	progress     claims.Progress
}

// uninstall is the hooks that a destroy has yet to run, before and after it deletes the objects.
type uninstall struct {
	before, after []hook
	// resumed says that an earlier destroy, or somebody else, has begun it.
	resumed bool
	// livesOn says that another resource has the release, as after create_before_destroy. No hook runs then.
	livesOn bool
}

// uninstall goes by what is left of the release. It makes no request.
func (r release) uninstall(left []remnant) uninstall {
	var noted []claims.Progress
	isHeld := false
	contents, shared := 0, 0
	for _, each := range left {
		noted = append(noted, each.progress)
		isHeld = isHeld || each.held
		if each.held && !each.ref.IsContainer() {
			contents++
		}
		if each.held && each.shared && !each.ref.IsContainer() {
			shared++
		}
	}
	switch {
	case slices.Contains(noted, claims.Installing):
	case slices.Contains(noted, claims.Uninstalled):
		return uninstall{}
	case slices.Contains(noted, claims.Uninstalling), !isHeld:
		return uninstall{after: r.at(postDelete), resumed: true}
	}
	if 2*shared > contents {
		return uninstall{livesOn: true}
	}
	return uninstall{before: r.at(preDelete), after: r.at(postDelete)}
}

// isUninstalledBy is false for the destroy of a bundle that never came up, or that leaves its objects.
func (r *Record) isUninstalledBy(stored Spec) bool {
	return !stored.Unfinished && !r.uninstalled && !stored.ApplyOnly
}

// toUninstall returns the release whose hooks a destroy runs.
func (r *Record) toUninstall(stored Spec) (release, error) {
	if len(stored.Honor) == 0 || !r.isUninstalledBy(stored) {
		return release{}, nil
	}
	return stored.release()
}

// deleteHooks is toUninstall, and warns of hooks that are passed over.
func (r *Record) deleteHooks(ctx context.Context, stored Spec) (release, error) {
	last, err := r.toUninstall(stored)
	if errors.Is(err, object.ErrNoBody) {
		notice.Warn(ctx, "Delete hooks are not run", "Only the digest of this bundle's last body is at hand, so any delete hooks in it cannot be run. "+
			`That is so with state_storage = "hash", for a bundle that was both tainted and edited, and for a chart whose delete hook holds a value of set_wo. `+
			"To run them, apply once with another state_storage before you destroy the bundle, or use -replace in place of a taint.")
		return release{}, nil
	}
	if err != nil || !last.hasDeleteHooks() {
		return release{}, err
	}
	if stored.SkipDeleteHooks {
		notice.Warn(ctx, "Delete hooks are not run", "KUBEMUX_SKIP_DELETE_HOOKS is set. Unset it after this command.")
		return release{}, nil
	}
	return last, nil
}

func (r release) deleteHooks() []hook {
	return where(r.hooks, func(each hook) bool { return each.runsAt(preDelete) || each.runsAt(postDelete) })
}

func (r release) hasDeleteHooks() bool { return len(r.deleteHooks()) > 0 }

// lastSeen returns the members as the last refresh saw them.
func (r *Record) lastSeen() []remnant {
	var left []remnant
	for _, m := range r.members {
		held := !m.record.Unclaimed() && !m.record.Terminating() && !m.record.Expired()
		left = append(left, remnant{ref: m.ref, held: held, shared: m.record.Shared(), progress: m.record.Progress()})
	}
	return left
}

// remnants reads the members, since a destroy may follow no refresh.
func (r remover) remnants(ctx context.Context) ([]remnant, error) {
	return inParallel(slices.Collect(maps.Values(r.members)), func(m *member) (remnant, error) {
		live, err := r.engine.Metadata(ctx, m.ref)
		m.record.NoteUnfinished(r.spec.ID, claims.Of(live))
		marks := claims.Of(live).As(r.spec.ID)
		return remnant{
			ref:      m.ref,
			held:     marks.Has(r.spec.ID) && !live.Terminating(),
			shared:   len(marks.Others(r.spec.ID)) > 0,
			progress: m.record.Progress(),
		}, err
	})
}

// pendingHooks returns those that this destroy runs.
func (r remover) pendingHooks(ctx context.Context) (release, uninstall, error) {
	last, err := r.deleteHooks(ctx, r.spec)
	left := r.lastSeen()
	if err == nil && last.hasDeleteHooks() {
		left, err = r.remnants(ctx)
	}
	if err != nil {
		return last, uninstall{}, err
	}
	for i, each := range left {
		left[i].shared = each.shared || r.engine.Ledger().Wanted(each.ref)
	}
	pending := last.uninstall(left)
	if pending.livesOn && last.hasDeleteHooks() {
		notice.Warn(ctx, "Delete hooks are not run", "Another resource has most of this bundle's objects, or is about to, so the release stays installed.")
	}
	return last, pending, nil
}

// ErrDeleteHook comes with the failure of a hook that keeps a destroy from starting.
var ErrDeleteHook = errors.New("the bundle's objects were not deleted. Remove the cause and destroy again. " +
	"To destroy it without its hooks, set KUBEMUX_SKIP_DELETE_HOOKS=true")

// destroy follows the first hooks. It runs the last ones within the removal, since they still need their Namespace.
func (r remover) destroy(ctx context.Context, hooks hookRunner, pending uninstall) error {
	if len(pending.before)+len(pending.after) == 0 {
		return r.remove(ctx, r.refs())
	}
	err := r.noteOnLast(ctx, claims.Uninstalling)
	if err != nil {
		return err
	}
	if len(pending.after) > 0 {
		err = r.runLastHooks(ctx, hooks, pending)
	}
	if err != nil {
		return err
	}
	return r.remove(ctx, r.refs())
}

// runLastHooks deletes all but the Namespaces and CRDs, and runs the hooks that come after that.
// One that fails stops the first destroy and not the next, as in Helm: there is nothing left for it to protect.
func (r remover) runLastHooks(ctx context.Context, hooks hookRunner, pending uninstall) error {
	inner := r.refs()
	maps.DeleteFunc(inner, func(_ string, ref object.Ref) bool { return ref.IsContainer() })
	r.spec.Deletion.Wait = true
	err := r.remove(ctx, inner)
	if err != nil {
		return err
	}
	err = hooks.runPhase(ctx, postDelete, pending.after)
	wasCutShort := errors.Is(ctx.Err(), context.Canceled) || cluster.IsTransient(err)
	if err != nil && (wasCutShort || !pending.resumed) {
		return err
	}
	if err != nil {
		notice.Warn(ctx, "A hook after a destroy failed", "The bundle's objects are gone, so the destroy goes on. The cause: "+err.Error())
	}
	// The hook may have used up the time, and then the next destroy must find the note.
	noting, cancel := cluster.CleanupContext(ctx)
	defer cancel()
	return r.noteOnLast(noting, claims.Uninstalled)
}

// noteOnLast puts the destroy's progress on a member of the last batch.
func (r remover) noteOnLast(ctx context.Context, progress claims.Progress) error {
	batches := r.inRemovalOrder(r.refs())
	if len(batches) == 0 {
		return nil
	}
	// Backwards, a Namespace comes before a CRD, which takes longer to write.
	carriers := batches[len(batches)-1].keys
	slices.Reverse(carriers)
	return r.note(ctx, r.engine, r.spec.ID, carriers, func(found claims.Claims) claims.Claims { return found.WithProgress(r.spec.ID, progress) })
}

// lacks names something that a delete hook needs and that is gone, or returns "".
// Of what its pod uses, only the bundle's own objects count: another may be on its way.
func (h hookRunner) lacks(ctx context.Context, each hook) (string, error) {
	target, err := h.engine.Locate(ctx, each.Ref())
	if cluster.LacksKind(err) {
		return "its kind", nil
	}
	if err != nil {
		return "", err
	}
	var needs []object.Ref
	if target.Namespace != "" {
		needs = append(needs, object.Ref{APIVersion: "v1", Kind: "Namespace", Name: target.Namespace})
	}
	for _, ref := range neededBy(each.Decode()) {
		if _, isOwn := h.body[builtin.Key(ref)]; isOwn {
			needs = append(needs, ref)
		}
	}
	for _, ref := range needs {
		live, err := h.engine.Metadata(ctx, ref)
		switch {
		case cluster.IsForbidden(err):
			// A user who may write in a namespace need not be allowed to read it.
		case err != nil:
			return "", err
		case live == nil, live.Terminating():
			return ref.String(), nil
		}
	}
	return "", nil
}
