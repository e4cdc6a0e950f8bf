package engine

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/claims"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/cluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/fields"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// Edit returns the object as it should be, given a copy of it as it is.
type Edit func(live object.Object) (object.Object, error)

// Modify changes an existing object, and starts over if someone else wrote first.
func (e *Engine) Modify(ctx context.Context, ref object.Ref, edit Edit) (object.Object, error) {
	return e.ModifyToward(ctx, ref, nil, edit)
}

// ModifyToward is Modify for an edit that follows a body. Leftovers in the spec that block the edit are cleared.
func (e *Engine) ModifyToward(ctx context.Context, ref object.Ref, body object.Object, edit Edit) (result object.Object, err error) {
	err = e.WhilePending(ctx, ref, func(target cluster.Target) error {
		return e.rewriteWanted(ctx, target, e.Existent, func(live object.Object) (inTheWay bool, err error) {
			result, err = e.modify(ctx, target, live, body, edit, false)
			return false, err
		})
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
	return cluster.About(live.Ref(), err)
}

func (e *Engine) modify(ctx context.Context, target cluster.Target, live, body object.Object, edit Edit, dryRun bool) (object.Object, error) {
	edited, err := edit(live.Copy())
	if err != nil {
		return nil, err
	}
	putClaims(edited, claims.Of(live).JoinAsSingle())
	fields.HideSecrets(ctx, edited)
	patch := object.MergePatch(live, edited)
	if len(patch) == 0 {
		return live, nil
	}
	w := writer{engine: e, target: target, live: live}
	w.options.dryRun = dryRun
	result, err := w.sendPatch(ctx, live, types.MergePatchType, patch, true)
	if body == nil || !cluster.IsInvalid(err) {
		return result, err
	}
	leftovers := fields.Pair(body, body, edited, fields.Rules{Managers: e.Managers(fields.ClientSideManager)}).Merge(fields.Write{}).Leftovers
	// Outside the spec, what the body lacks is data, such as a Secret's write-only values.
	leftovers = slices.DeleteFunc(leftovers, func(path object.Path) bool { return !path.Within(object.Keys("spec")) })
	w.intent = fields.Intent{Object: edited, Leftovers: leftovers}
	return w.writeWithoutLeftovers(ctx, err)
}
