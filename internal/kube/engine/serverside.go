package engine

import (
	"context"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/claims"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/cluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/fields"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/notice"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// updateServerSide applies, takes the fields that it may, and verifies the result.
func (w *writer) updateServerSide(ctx context.Context) (object.Object, error) {
	if w.options.dryRun && w.intent.Direct {
		// A dry run cannot be corrected afterwards.
		return w.writeIntent(ctx)
	}
	result, err := w.sendApply(ctx, w.live, w.options.Force)
	if w.mayTake(err) {
		// The owners were judged on this version of the object, and no other.
		w.pinned = true
		result, err = w.sendApply(ctx, w.live, true)
	}
	if cluster.IsInvalid(err) || cluster.HasDuplicateKeys(err) {
		return w.applyDirectly(ctx)
	}
	if err != nil {
		return nil, err
	}
	result, err = w.verify(ctx, result)
	if err != nil {
		return nil, err
	}
	return w.takeSoleOwnership(ctx, result)
}

// noVersion is a resourceVersion that no object has. The server ignores it when an apply creates
// the object, and answers with a conflict if someone else has created it first.
const noVersion = "1"

// sendApply sends the body as a server-side apply over one version of the object, which may be nil.
func (w *writer) sendApply(ctx context.Context, over object.Object, force bool) (object.Object, error) {
	write := w.options.write()
	write.Force = force
	if w.options.MustBeNew {
		write.Recheck = w.stillNew
	}
	body := withSharedMaps(w.desired, over)
	pinned := w.pinned && !w.options.dryRun
	if pinned && over != nil {
		return w.engine.PatchPinned(ctx, w.target, over, types.ApplyPatchType, body, write)
	}
	if pinned {
		body.Set(noVersion, "metadata", "resourceVersion")
	}
	return w.engine.cluster.Patch(ctx, w.target, types.ApplyPatchType, object.JSON(body), write)
}

// stillNew keeps a retry from landing on what someone else has made meanwhile, since an apply is also an update.
func (w *writer) stillNew(ctx context.Context) error {
	found, err := w.engine.find(ctx, w.target)
	if found != nil && !madeBy(found, w.desired, w.options.Manager) {
		return ErrExists
	}
	return err
}

// mayTake reports whether a conflict is only over our marks, or with other tools and people whose edits the plan showed.
func (w *writer) mayTake(conflict error) bool {
	managers := cluster.ConflictingManagers(conflict)
	causes := cluster.StatusOf(conflict).Causes()
	if len(managers) == 0 || len(managers) != len(causes) {
		return false
	}
	for i, manager := range managers {
		if isMark(causes[i].Field) || w.setsNothingAt(causes[i].Field) {
			continue
		}
		class := w.rules.ClassOf(claims.Of(w.live), manager, "")
		// An atomic value that was merged keeps all that its owner has put into it.
		losesValue := func(taken fields.Change) bool { return taken.Owner.Manager == manager }
		losesNothing := slices.Contains(w.intent.Joined, manager) && !slices.ContainsFunc(w.intent.Taken, losesValue)
		if class.NeedsForce() && !losesNothing || !w.shown() {
			return false
		}
	}
	return true
}

// setsNothingAt recognises a conflict over the likes of `data: {}`. The server stores no such map,
// so it takes each apply of one for a change.
func (w *writer) setsNothingAt(field string) bool {
	keys := strings.Split(strings.TrimPrefix(field, "."), ".")
	wanted := w.desired.Map(keys...)
	return wanted != nil && len(wanted) == 0 && w.live.Field(keys...) == nil
}

// applyDirectly makes an update that the server refuses as an apply, but may take as a whole object.
func (w *writer) applyDirectly(ctx context.Context) (object.Object, error) {
	for _, taken := range w.intent.Taken {
		if !w.options.Force && !isMark(taken.Path.Dotted()) {
			return nil, &OwnedError{Field: taken}
		}
	}
	w.pinned = true
	result, err := w.writeIntent(ctx)
	if err != nil || w.options.dryRun {
		return result, err
	}
	// The object is right. Applying the body now only records its fields as applied, and later
	// edits land without that too.
	recorded, err := w.sendApply(ctx, result, true)
	if err != nil {
		notice.Log(ctx, "INFO", "%s: its fields are not recorded as applied: %s", w.target.Ref(), err)
		return result, nil
	}
	return w.takeSoleOwnership(ctx, recorded)
}

// withSharedMaps returns a copy of the body with an empty map for each shared one that it lacks
// and in which some key has no owner. When the last owned key leaves a map, the server removes
// the whole map, and with it what admission added or what was applied as stringData.
func withSharedMaps(desired, live object.Object) object.Object {
	desired = desired.Copy()
	root := fields.LayoutFor(live, fields.Managers{})
	for _, keys := range fields.SharedMaps {
		for key := range live.Map(keys...) {
			if desired.Field(keys...) == nil && len(root.Key(keys...).Key(key).Owners) == 0 {
				desired.Set(map[string]any{}, keys...)
			}
		}
	}
	return desired
}
