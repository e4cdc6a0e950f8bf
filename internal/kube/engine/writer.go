package engine

import (
	"context"
	"reflect"
	"sync"

	"k8s.io/apimachinery/pkg/types"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/cluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/threeway"
)

// writer makes one attempt at an apply, from one reading of the object. It applies in the
// ordinary way, verifies the result, and corrects it by a direct write where that fell short.
type writer struct {
	engine  *Engine
	target  cluster.Target
	desired object.Object
	// live is nil if the object does not exist.
	live    object.Object
	options ApplyOptions
	// pinned makes the write fail if the object has changed since it was read.
	pinned bool
	// shared says that another resource applies the object too, perhaps under the same manager.
	shared bool

	// edit and intent say what an existing object should become.
	edit   threeway.Input
	intent threeway.Intent
	// renamed lists what has left the body together with its apiVersion.
	renamed []renamedField
	// shown reports whether the plan showed all that the write undoes.
	shown func() bool
}

func (w *writer) run(ctx context.Context) (object.Object, error) {
	if w.live == nil {
		return w.create(ctx)
	}
	err := w.prepare(ctx)
	if err != nil {
		return nil, err
	}
	update := w.updateClientSide
	if w.options.ServerSide {
		update = w.updateServerSide
	}
	result, err := update(ctx)
	if result != nil && !w.options.dryRun {
		w.warnOfKept(ctx)
		w.warnOfRetained(ctx, result)
	}
	return result, err
}

func (w *writer) create(ctx context.Context) (object.Object, error) {
	if !w.options.ServerSide {
		return w.engine.cluster.Create(ctx, w.target, annotated(w.desired, nil), w.options.write())
	}
	result, err := w.sendApply(ctx, nil, w.options.Force)
	if hasDuplicateKeys(err) {
		return w.engine.cluster.Create(ctx, w.target, w.desired, w.options.write())
	}
	return result, err
}

// prepare works out what the object should become.
func (w *writer) prepare(ctx context.Context) error {
	past := w.options.Past
	manager := w.options.FieldManager()
	read := w.live
	w.shown = sync.OnceValue(func() bool { return past.Adopted || past.Shown != nil && past.Shown(read) })
	old := lastBody(w.desired, read, past)
	err := w.prepareOwners(ctx)
	if err != nil {
		return err
	}
	w.desired = threeway.Align(w.desired, w.live, manager, nil).Desired
	if !w.options.ServerSide {
		w.desired = annotated(w.desired, w.live)
		old = withOwnAnnotations(old, w.live)
	}
	w.edit = threeway.Input{
		Old:        old,
		Desired:    w.desired,
		Live:       w.live,
		Adopted:    past.Adopted,
		Manager:    manager,
		ServerSide: w.options.ServerSide,
		Force:      w.options.Force,
		Ignore:     w.options.Ignore,
	}
	if !past.Adopted && past.Unwanted != nil {
		w.edit.Unwanted = func(extra threeway.Extra) bool { return past.Unwanted(extra) && w.shown() }
	}
	w.intent = threeway.Merge(w.edit)
	err = w.spareStrays(ctx)
	if err != nil {
		return err
	}
	return w.dropRenamed(ctx)
}

// verify compares the result of an ordinary apply with the intent, and corrects it once.
// A result that matches costs no request. If the correction fails, the whole write counts as
// not made, so that the next plan shows the same change.
func (w *writer) verify(ctx context.Context, result object.Object) (object.Object, error) {
	if w.options.dryRun {
		return result, nil
	}
	check := w.edit
	check.Written = true
	check.Removed = w.intent.Plain
	check.Live = result
	err := retryOnConflict(ctx, func() (err error) {
		if check.Live == nil {
			check.Live, err = w.engine.Require(ctx, w.target.Ref())
		}
		if err != nil {
			return err
		}
		result = check.Live
		wanted := w.withoutRenamed(threeway.Merge(check).Object)
		if reflect.DeepEqual(wanted, result) {
			return nil
		}
		check.Live = nil
		result, err = w.sendDirect(ctx, result, wanted, true)
		return err
	})
	if err != nil {
		// The cause is flattened, or a lost race would start the whole apply over.
		return nil, &IncompleteError{Cause: err.Error()}
	}
	return result, nil
}

// sendDirect turns one version of the object into another, by a patch that the server does not interpret.
func (w *writer) sendDirect(ctx context.Context, from, to object.Object, pinned bool) (object.Object, error) {
	return w.sendPatch(ctx, from, types.MergePatchType, mergePatch(from, to, from), pinned)
}

func (w *writer) sendPatch(ctx context.Context, from object.Object, kind types.PatchType, patch object.Object, pinned bool) (object.Object, error) {
	if len(patch) == 0 {
		return from, nil
	}
	if pinned && !w.options.dryRun {
		return w.engine.patchPinned(ctx, w.target, from, kind, patch, w.options.write())
	}
	return w.engine.cluster.Patch(ctx, w.target, kind, object.JSON(patch), w.options.write())
}
