package manifest

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/kubemux/terraform-provider-kubemux/internal/explain"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/amend"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/cluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/notice"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/patch"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/visit"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/wait"
	"github.com/kubemux/terraform-provider-kubemux/internal/lifecycle"
	"github.com/kubemux/terraform-provider-kubemux/internal/settings"
	"github.com/kubemux/terraform-provider-kubemux/internal/tfvalue"
)

const patchTypeName = "kubernetes_manifest_patch"

// patchResource is kubernetes_manifest_patch.
type patchResource struct{ lifecycle.Resource[patchModel] }

var _ resource.ResourceWithImportState = patchResource{}

func newPatchResource(shared *settings.Shared) resource.Resource {
	backend := lifecycle.Backend{Shared: shared, Family: settings.Manifest, Advice: explain.Advice{
		Type: patchTypeName, ImportID: object.Ref.ID, Force: "force_conflicts = true",
		Immutable: "A patch never replaces its target. Take the field out of the patch, or have the object's owner make it anew.",
	}}
	return patchResource{lifecycle.Resource[patchModel]{Backend: backend, Name: patchTypeName, Handler: patchHandler{}}}
}

// ImportState takes an id with or without its field manager.
func (r patchResource) ImportState(ctx context.Context, request resource.ImportStateRequest, response *resource.ImportStateResponse) {
	target, manager, _ := strings.Cut(request.ID, managerInID)
	ref, err := object.ParseID(target)
	if r.Backend.Report(&response.Diagnostics, err) {
		return
	}
	for name, value := range map[string]string{
		"api_version": ref.APIVersion, "kind": ref.Kind, "namespace": ref.Namespace, "name": ref.Name,
		"field_manager": cmp.Or(manager, patch.NewManager()), "destroy_behavior": string(patch.Relinquish),
	} {
		response.Diagnostics.Append(response.State.SetAttribute(ctx, path.Root(name), tfvalue.StringOrNull(value))...)
	}
}

type patchHandler struct{}

func (patchHandler) Timeout(m patchModel, operation string) types.String {
	limit, _ := m.Timeouts.Attributes()[operation].(types.String)
	return limit
}

func (patchHandler) Apply(ctx context.Context, call lifecycle.Call, change lifecycle.Change[patchModel]) (*lifecycle.Result[patchModel], error) {
	plan := change.Plan
	if plan.FieldManager.ValueString() == "" {
		plan.FieldManager = types.StringValue(patch.NewManager())
	}
	record := patch.Record{Unfinished: true}
	if change.State != nil {
		record = change.State.record()
	}
	spec, err := plan.spec(ctx)
	if err != nil {
		return nil, err
	}
	check, err := waitCheck(plan.Wait)
	if err != nil {
		return nil, err
	}
	eng, err := call.Engine()
	if err != nil {
		return nil, err
	}
	patched, err := amend.Patch(ctx, eng, spec, record, plan.mask(change.State))
	if err != nil && !patched.Written {
		return nil, err
	}
	if err == nil {
		_, err = wait.On(eng).For(ctx, patched.Live, check)
		patched.Record.Pending = err != nil
		patched.Record.Unfinished = err != nil && record.Unfinished
	}
	if plan.Changes.IsUnknown() {
		plan.Changes = types.StringNull()
	}
	// After a failure the record is pending, so the next plan is not empty.
	return &lifecycle.Result[patchModel]{Model: plan.observed(patched.Live, patched.Record)}, err
}

func (patchHandler) Read(ctx context.Context, call lifecycle.Call, state patchModel) (lifecycle.Result[patchModel], error) {
	result := lifecycle.Result[patchModel]{Model: state}
	if !call.Known() {
		return result, nil
	}
	eng, err := call.Engine()
	if err != nil {
		return result, err
	}
	live, err := eng.Refresh(ctx, state.ref())
	if err != nil {
		return result, err
	}
	visit.Saw(ctx, state.record().UID, live)
	importing := state.ID.IsNull()
	result.Gone = importing && live == nil
	result.Model = state.observed(live, state.record())
	return result, nil
}

func (patchHandler) Delete(ctx context.Context, call lifecycle.Call, state patchModel) error {
	eng, err := call.Engine()
	if err != nil {
		return err
	}
	spec, record := state.options(), state.record()
	if record.UID == "" && spec.Behavior != patch.Relinquish {
		notice.Warn(ctx, "The patch stays in "+spec.Target.String(), fmt.Sprintf(
			"State has no record of the patched fields, so destroy_behavior = %q cannot be followed. Change them by hand if they should go.", spec.Behavior))
	}
	err = amend.Unpatch(ctx, eng, spec, record, state.mask(nil))
	if cluster.IsInvalid(err) {
		return explain.Problemf("The patch cannot be undone", "%v. The object would not be valid after destroy_behavior = %q, so it was left as it is. "+
			`Apply another destroy_behavior, such as "relinquish", and then destroy again`, err, spec.Behavior)
	}
	return err
}
