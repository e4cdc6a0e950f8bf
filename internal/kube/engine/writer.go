package engine

import (
	"context"
	"sync"

	"k8s.io/apimachinery/pkg/types"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/cluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/fields"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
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

	// former lists more managers whose fields become ours.
	former []string

	// last is the last body, or nil. With the rules, it leads to the intent.
	last   object.Object
	rules  fields.Rules
	intent fields.Intent
	// renamed lists what has left the body together with its apiVersion.
	renamed []renamedField
	// shown reports whether the plan showed all that the write undoes.
	shown func() bool
	// unshown says that an addition stays only since the plan did not.
	unshown bool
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
		return w.engine.cluster.Create(ctx, w.target, withRecord(w.desired, recordOf(w.desired, nil)), w.options.write())
	}
	result, err := w.sendApply(ctx, nil, w.options.Force)
	if cluster.HasDuplicateKeys(err) {
		return w.engine.cluster.Create(ctx, w.target, w.desired, w.options.write())
	}
	return result, err
}

// prepare works out what the object should become, and has its owners match that.
func (w *writer) prepare(ctx context.Context) error {
	past := w.options.Past
	read := w.live
	w.shown = sync.OnceValue(func() bool { return past.Adopted || past.Shown != nil && past.Shown(read) })
	w.rules = fields.Rules{Managers: w.engine.Managers(w.options.FieldManager()), Ignore: w.options.Ignore, Computed: w.options.Computed}
	write := fields.Write{ServerSide: w.options.ServerSide, Force: w.options.Force, Adopts: past.Adopted, Removes: w.removes}
	switch {
	case past.Adopted:
	case past.Body != nil:
		w.last = past.Body
	default:
		w.last = RecordedBody(read, past.Method)
		write.Unchanged = func(n *fields.Node) bool { return past.Held.Unchanged(past.UID, n) }
	}

	next := w.withFormerFields(read)
	pair := fields.Pair(w.last, w.desired, next, w.rules)
	w.intent = pair.Merge(write)
	w.desired = w.intent.Body
	// An ignored field may change at any time. Computed ones are on by default, and must not cost an apply its retries on a busy object.
	w.pinned = w.pinned || w.intent.Carries || !w.options.Computed && len(pair.Held("")) > 0

	err := w.changeOwners(ctx, w.withSpared(next))
	if err != nil {
		return err
	}
	w.intent.Object = withOwnersOf(w.intent.Object, w.live)
	if !w.options.ServerSide {
		record := recordOf(w.desired, w.live)
		w.desired = withRecord(w.desired, record)
		w.intent.Object = withRecord(w.intent.Object, record)
	}
	return w.dropRenamed(ctx)
}

// removes reports whether an addition goes with this write.
func (w *writer) removes(addition fields.Change) bool {
	past := w.options.Past
	if past.Adopted || past.Unwanted == nil || !past.Unwanted(addition) {
		return false
	}
	w.unshown = !w.shown()
	return w.shown()
}

// verify compares the result of an ordinary apply with the intent, and corrects it once.
// A result that matches costs no request. If the correction fails, the whole write counts as
// not made, so that the next plan shows the same change.
func (w *writer) verify(ctx context.Context, result object.Object) (object.Object, error) {
	if w.options.dryRun {
		return result, nil
	}
	err := w.engine.untilCurrent(ctx, w.target, w.engine.startingWith(result), func(live object.Object) (err error) {
		result, err = w.sendDirect(ctx, live, w.withoutRenamed(w.intent.Correction(live)), true)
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
	return w.sendPatch(ctx, from, types.MergePatchType, object.MergePatch(from, to), pinned)
}

func (w *writer) sendPatch(ctx context.Context, from object.Object, kind types.PatchType, patch object.Object, pinned bool) (object.Object, error) {
	if len(patch) == 0 {
		return from, nil
	}
	if pinned && !w.options.dryRun {
		return w.engine.PatchPinned(ctx, w.target, from, kind, patch, w.options.write())
	}
	return w.engine.cluster.Patch(ctx, w.target, kind, object.JSON(patch), w.options.write())
}
