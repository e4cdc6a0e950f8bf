package engine

import (
	"context"
	"errors"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/cluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/fields"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// DryRun returns the error that an apply would meet now, and changes nothing. Unlike Preview, it
// forces no conflict. What the same run may still create, such as a namespace or a kind, is no error.
func (e *Engine) DryRun(ctx context.Context, desired object.Object, options ApplyOptions) error {
	fields.HideSecrets(ctx, desired)
	fields.HideSecrets(ctx, options.Past.Body)
	options.dryRun = true
	return e.tryOn(ctx, desired.Ref(), func(target cluster.Target, live object.Object) error {
		_, err := e.applyTo(ctx, target, desired, live, options)
		return err
	})
}

// DryRunAnew is DryRun for a create, before which any object of that name is deleted.
func (e *Engine) DryRunAnew(ctx context.Context, desired object.Object) error {
	fields.HideSecrets(ctx, desired)
	desired = Named(desired)
	return e.tryOn(ctx, desired.Ref(), func(_ cluster.Target, live object.Object) error {
		var predecessors []object.Object
		if live != nil {
			predecessors = append(predecessors, live)
		}
		err := e.CheckSuccessor(ctx, desired, predecessors...)
		if refusal, refused := errors.AsType[*cluster.StatusError](err); refused {
			// The rest of the message is about a replacement, which this need not be.
			return refusal
		}
		return err
	})
}

// tryOn makes a dry run over the live object, which is nil if there is none.
func (e *Engine) tryOn(ctx context.Context, ref object.Ref, dryRun func(cluster.Target, object.Object) error) error {
	target, err := e.Locate(ctx, ref)
	if err == nil {
		err = e.untilCurrent(ctx, target, e.find, func(live object.Object) error { return dryRun(target, live) })
	}
	if isPending(err) {
		return nil
	}
	return err
}
