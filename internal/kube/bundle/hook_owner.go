package bundle

import (
	"fmt"
	"slices"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/builtin"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/claims"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/engine"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/fields"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// isTaken reports whether the object under a hook's name is somebody else's. A hook holds nothing, so it gives way.
func (h hookRunner) isTaken(each hook, live object.Object) bool {
	if live.Terminating() {
		return false
	}
	if len(claims.Of(live).As(h.spec.ID).Others(h.spec.ID)) > 0 {
		return true
	}
	_, wasMember := h.former[builtin.Key(each.Ref())]
	isOurs := wasMember || claims.Of(live).Has(h.spec.ID)
	mayDisplace := isOurs && !each.sparesTwin()
	return !mayDisplace && !isFromHook(live, h.spec.Method)
}

// sparesTwin reports whether the bundle's object of the same name is one that a hook must not delete or overwrite.
func (h hook) sparesTwin() bool {
	return h.twin != nil && (engine.MayHoldData(h.Ref()) || isKept(h.twin.head.Object))
}

// isFromHook tells a hook's object from that of a single resource, which has no claim.
// Both may come from one document, so the annotation alone does not say.
func isFromHook(live object.Object, own engine.Method) bool {
	isHook := len(hookNames(live)) > 0
	bySingle := func(entry object.Object) bool {
		manager := entry.String("manager")
		return manager != own.FieldManager() && (manager == fields.ClientSideManager || manager == fields.SharedManager)
	}
	adopted := live.String("metadata", "annotations", object.TakenOver) != ""
	return isHook && !adopted && !slices.ContainsFunc(live.Maps("metadata", "managedFields"), bySingle)
}

// TakenHookError reports a Job or a Pod that cannot run as a hook, since its name is somebody else's.
type TakenHookError struct{ Ref object.Ref }

func (e *TakenHookError) Error() string {
	return fmt.Sprintf("%s exists, and is not from a hook: another resource or tool manages it. It was left as it is. "+
		"Give the hook another name, or delete the object if nothing needs it", e.Ref)
}
