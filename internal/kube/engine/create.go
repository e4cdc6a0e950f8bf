package engine

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/util/rand"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/cluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/fields"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/wait"
)

// The shape of a name made from generateName: at most 63 characters in all.
const (
	maxNamePrefix    = 58
	nameSuffixLength = 5
)

// Create posts a new object, and fails with ErrExists if its name is taken.
func (e *Engine) Create(ctx context.Context, desired object.Object) (live object.Object, err error) {
	fields.HideSecrets(ctx, desired)
	desired = Named(desired)
	reading := &reading{engine: e, mayGuess: true}
	err = e.WhilePending(ctx, desired.Ref(), func(target cluster.Target) error {
		return reading.rewrite(ctx, target, func(existing object.Object) (inTheWay bool, err error) {
			if existing != nil {
				return true, ErrExists
			}
			live, err = e.post(ctx, target, desired)
			return false, err
		})
	})
	return live, err
}

// Named returns a copy of a body, with a name if it has only a generateName.
func Named(desired object.Object) object.Object {
	desired = desired.Copy()
	if prefix := desired.String("metadata", "generateName"); desired.Ref().Name == "" && prefix != "" {
		// The name is drawn here, as the server would draw it, so that a create whose reply
		// is lost can be found again.
		desired.Set(prefix[:min(len(prefix), maxNamePrefix)]+rand.String(nameSuffixLength), "metadata", "name")
	}
	return desired
}

func (e *Engine) post(ctx context.Context, target cluster.Target, desired object.Object) (object.Object, error) {
	if err := e.checkAccount(ctx, target, desired); err != nil {
		return nil, err
	}
	e.ledger.entry(target.Ref()).created.Store(true)
	live, err := e.cluster.Create(ctx, target, desired, cluster.Write{Manager: fields.ClientSideManager})
	if cluster.IsUncertain(err) {
		live, err = e.findCreated(ctx, target, desired, fields.ClientSideManager, err)
	}
	if cluster.IsAlreadyExists(err) {
		return nil, ErrExists
	}
	return live, err
}

// afterTermination returns a read of the object under a name, which waits for a terminating one to go.
// The object with the given UID is not waited for: an update may be what frees it.
func (e *Engine) afterTermination(uid string) verb {
	return func(ctx context.Context, target cluster.Target) (object.Object, error) {
		live, err := e.find(ctx, target)
		if err != nil || !live.Terminating() || live.UID() == uid {
			return live, err
		}
		if err := wait.On(e).Gone(ctx, target.Ref(), live); err != nil {
			return nil, err
		}
		return e.find(ctx, target)
	}
}

// findCreated looks for the object of a create that may have landed. The name was free just
// before, so an object there now that has our manager and our content is ours.
func (e *Engine) findCreated(ctx context.Context, target cluster.Target, desired object.Object, manager string, failure error) (object.Object, error) {
	if ctx.Err() != nil || cluster.IsTransient(failure) {
		var cancel context.CancelFunc
		ctx, cancel = cluster.CleanupContext(ctx)
		defer cancel()
	}
	live, err := e.find(ctx, target)
	if err != nil || live == nil || !madeBy(live, desired, manager) {
		return nil, failure
	}
	return live, nil
}

// madeBy reports whether an object looks like the result of our own write.
func madeBy(live, desired object.Object, manager string) bool {
	owners := live.Maps("metadata", "managedFields")
	isOurs := func(entry object.Object) bool { return entry.String("manager") == manager }
	// An object of nothing but a name has no managed fields.
	if len(owners) > 0 && !slices.ContainsFunc(owners, isOurs) {
		return false
	}
	sameContent := !slices.ContainsFunc(fields.Pair(nil, desired.Sendable(), live, fields.Rules{}).Drift(), func(change fields.Change) bool {
		return change.Kind == fields.Edited && !fields.Resembles(change.Path, change.New, change.Old)
	})
	randomName := desired.String("metadata", "generateName") != ""
	return sameContent || randomName
}
