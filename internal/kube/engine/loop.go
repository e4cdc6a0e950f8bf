package engine

import (
	"context"
	"errors"
	"time"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/claims"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/cluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/fields"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/wait"
)

// Rewrite is the loop of every write. It takes the object's turn, reads the object, and acts on that reading,
// until no other write has come between the two. The act pins its requests to the reading, with PatchPinned.
func (e *Engine) Rewrite(ctx context.Context, target cluster.Target, read verb, act func(live object.Object) error) error {
	entry := e.ledger.entry(target.Ref())
	noting := func(live object.Object) error {
		isFirst := entry.before.CompareAndSwap(nil, new(claims.OnlyMarks(live)))
		err := act(live)
		if isFirst && errors.Is(err, errReadAgain) {
			// The object may have been there after all, and nothing was written.
			entry.before.Store(nil)
			entry.created.Store(false)
		}
		return err
	}
	return e.ledger.inTurn(ctx, target.Ref(), func() error { return e.untilCurrent(ctx, target, read, noting) })
}

// errReadAgain has the loop start over.
var errReadAgain = errors.New("the object must be read")

// untilCurrent is Rewrite for a caller that has the turn, or needs none.
// A Node may change many times a second, so the attempts follow closely, and time bounds them.
func (e *Engine) untilCurrent(ctx context.Context, target cluster.Target, read verb, act func(live object.Object) error) error {
	pause := cluster.Backoff{Next: 5 * time.Millisecond, Max: 250 * time.Millisecond}
	deadline := time.Now().Add(e.cluster.RetryTimeout())
	for {
		live, err := read(ctx, target)
		if err == nil {
			err = act(live)
		}
		if errors.Is(err, errReadAgain) {
			continue
		}
		conflicted := cluster.IsStale(err) || cluster.IsAlreadyExists(err)
		if !conflicted || time.Now().After(deadline) || pause.Wait(ctx) != nil {
			return err
		}
	}
}

// startingWith returns a read that first gives an object which is at hand.
func (e *Engine) startingWith(known object.Object) verb {
	return func(ctx context.Context, target cluster.Target) (object.Object, error) {
		if known == nil {
			return e.Existent(ctx, target)
		}
		first := known
		known = nil
		return first, nil
	}
}

// rewriteByName is Rewrite in whichever version is served. It returns nil if the object is gone.
func (e *Engine) rewriteByName(ctx context.Context, ref object.Ref, read verb, act func(cluster.Target, object.Object) (object.Object, error)) (object.Object, error) {
	return e.Call(ctx, ref, func(ctx context.Context, target cluster.Target) (result object.Object, err error) {
		err = e.Rewrite(ctx, target, read, func(live object.Object) (err error) {
			live["apiVersion"] = target.APIVersion
			live["kind"] = target.Kind
			result, err = act(target, live)
			return err
		})
		return result, err
	})
}

// maxRenameWait bounds how long a create waits for the delete half of a rename.
const maxRenameWait = 5 * time.Second

// rewriteWanted is Rewrite for a resource that holds the object, so that this run will not delete it any more.
// The write reports whether the object is in its way. Terraform runs the two halves of a rename
// in either order, so such an object gets a moment to go.
func (e *Engine) rewriteWanted(ctx context.Context, target cluster.Target, read verb, write func(live object.Object) (inTheWay bool, err error)) error {
	var obstacle object.Object
	attempt := func(last bool) error {
		return e.Rewrite(ctx, target, read, func(live object.Object) error {
			inTheWay, err := write(live)
			obstacle = nil
			if inTheWay {
				obstacle = live
			}
			if err == nil || last && inTheWay {
				e.ledger.Want(target.Ref())
				e.ledger.entry(target.Ref()).written.Store(true)
			}
			return err
		})
	}
	err := attempt(false)
	if obstacle == nil || !mayBeInState(obstacle, fields.ClientSideManager) {
		return err
	}
	moment, cancel := context.WithTimeout(ctx, min(maxRenameWait, e.cluster.RetryTimeout()))
	defer cancel()
	_ = wait.On(e).Gone(moment, target.Ref(), obstacle) // The second attempt reports it if it is still there.
	return attempt(true)
}
