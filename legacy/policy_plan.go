package legacy

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/visit"
	"github.com/kubemux/terraform-provider-kubemux/internal/overlap"
)

var _ resource.ResourceWithModifyPlan = policyResource{}

// ModifyPlan notes what the plan does with the policy, and plans an update for another cluster.
func (r policyResource) ModifyPlan(ctx context.Context, request resource.ModifyPlanRequest, response *resource.ModifyPlanResponse) {
	var oldName, nextName types.String
	if !request.State.Raw.IsNull() {
		response.Diagnostics.Append(request.State.GetAttribute(ctx, path.Root("id"), &oldName)...)
	}
	if !request.Plan.Raw.IsNull() {
		response.Diagnostics.Append(request.Plan.GetAttribute(ctx, path.Root("metadata").AtName("name"), &nextName)...)
	}
	old := object.Ref{APIVersion: admission, Kind: policyKind, Name: oldName.ValueString()}
	next := object.Ref{APIVersion: admission, Kind: policyKind, Name: nextName.ValueString()}
	own := overlap.Resource{Type: policyType}
	removed := request.Plan.Raw.IsNull()
	var intent overlap.Intent
	switch {
	case old.Name == "" && next.Name != "":
		intent = overlap.One(own, overlap.Creates, next)
	case old.Name == "":
	case removed, next.Name != "" && next.Name != old.Name:
		intent = overlap.One(own, overlap.Deletes, old)
	default:
		intent = overlap.One(own, overlap.Holds, old)
	}
	r.Report(&response.Diagnostics, r.Intend(ctx, intent))
	if visit.PlaceOf(ctx) == visit.Same || removed {
		return
	}
	metadata := path.Root("metadata")
	response.Diagnostics.Append(response.Plan.SetAttribute(ctx, metadata.AtName("uid"), types.StringUnknown())...)
	response.Diagnostics.Append(response.Plan.SetAttribute(ctx, metadata.AtName("resource_version"), types.StringUnknown())...)
	response.Diagnostics.Append(response.Plan.SetAttribute(ctx, metadata.AtName("generation"), types.Int64Unknown())...)
}
