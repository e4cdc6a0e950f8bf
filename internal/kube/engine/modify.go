package engine

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/claims"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/cluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/notice"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/threeway"
)

// Edit returns the object as it should be, given a copy of it as it is.
type Edit func(live object.Object) (object.Object, error)

// Modify changes an existing object, and starts over if someone else wrote first.
func (e *Engine) Modify(ctx context.Context, ref object.Ref, edit Edit) (object.Object, error) {
	return e.ModifyToward(ctx, ref, nil, edit)
}

// ModifyToward is Modify for an edit that follows a body. Leftovers in the spec that block the edit are cleared.
func (e *Engine) ModifyToward(ctx context.Context, ref object.Ref, body object.Object, edit Edit) (result object.Object, err error) {
	err = e.whilePending(ctx, ref, func(target cluster.Target) error {
		attempt := func() error {
			live, err := e.find(ctx, target)
			if err != nil {
				return err
			}
			if live == nil {
				return ErrMissing
			}
			result, err = e.modify(ctx, target, live, body, edit, false)
			return err
		}
		return e.writeInTurn(ctx, target, func() (object.Object, error) { return nil, retryOnConflict(ctx, attempt) })
	})
	return result, err
}

// PreviewModify returns the server's verdict on a Modify, and changes nothing.
func (e *Engine) PreviewModify(ctx context.Context, live object.Object, edit Edit) error {
	target, err := e.Locate(ctx, live.Ref())
	if err != nil {
		return err
	}
	_, err = e.modify(ctx, target, live, nil, edit, true)
	return about(live.Ref(), err)
}

func (e *Engine) modify(ctx context.Context, target cluster.Target, live, body object.Object, edit Edit, dryRun bool) (object.Object, error) {
	edited, err := edit(live.Copy())
	if err != nil {
		return nil, err
	}
	putClaims(edited, claims.Of(live).JoinAsSingle())
	notice.HideSecret(ctx, edited)
	patch := mergePatch(live, edited, live)
	if len(patch) == 0 {
		return live, nil
	}
	w := writer{engine: e, target: target, live: live}
	w.options.dryRun = dryRun
	result, err := w.sendPatch(ctx, live, types.MergePatchType, patch, true)
	if body == nil || !cluster.IsInvalid(err) {
		return result, err
	}
	leftovers := threeway.Merge(threeway.Input{Old: body, Desired: body, Live: edited, Manager: ClientSideManager}).Leftovers
	// Outside the spec, what the body lacks is data, such as a Secret's write-only values.
	leftovers = slices.DeleteFunc(leftovers, func(path object.Path) bool { return !path.Within(object.Keys("spec")) })
	w.intent = threeway.Intent{Object: edited, Leftovers: leftovers}
	return w.writeWithoutLeftovers(ctx, err)
}
