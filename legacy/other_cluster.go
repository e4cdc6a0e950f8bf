package legacy

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/vmihailenco/msgpack/v5/msgpcode"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/visit"
)

// This file is about a resource whose cluster is replaced by the apply under way. Terraform lets an update
// become no change at apply, but no create. So an update is planned, and its apply may create the object.

// identityPaths are what stays the same in any cluster. Dependants must not be replaced for them.
var identityPaths = []cty.Path{cty.GetAttrPath("id"), inFirst("metadata", "name")}

// planOtherCluster makes unknown in an update what another cluster will decide anew.
func (b built) planOtherCluster(ctx context.Context, request *tfprotov5.PlanResourceChangeRequest, response *tfprotov5.PlanResourceChangeResponse) error {
	place := visit.PlaceOf(ctx)
	isUpdate := !isNull(request.PriorState) && !isNull(response.PlannedState) && len(response.RequiresReplace) == 0
	if place == visit.Same || !isUpdate || failed(response.Diagnostics) {
		return nil
	}
	values, err := b.decodeAll(response.PlannedState)
	if err != nil {
		return err
	}
	planned := values[0]
	switch {
	case b.typed == nil && patchResources()[strings.TrimPrefix(request.TypeName, prefix)] != nil:
		// A patch has no other result.
		return b.markUnknown(response, planned, cty.GetAttrPath("id").Equals)
	case b.typed == nil:
		// A token or a certificate is issued once, and only a replacement issues another.
		return nil
	case !b.createsAt(place):
		results := []cty.Path{inFirst("metadata", "uid"), inFirst("metadata", "resource_version"), inFirst("metadata", "generation")}
		return b.markUnknown(response, planned, func(path cty.Path) bool { return slices.ContainsFunc(results, path.Equals) })
	}
	created, err := b.planCreate(ctx, request.TypeName, request.Config)
	if err != nil {
		return err
	}
	if failed(created.Diagnostics) {
		response.Diagnostics = created.Diagnostics
		return nil
	}
	values, err = b.decodeAll(created.PlannedState)
	if err != nil {
		return err
	}
	return b.markUnknown(response, planned, func(path cty.Path) bool {
		return !valueAt(values[0], path).IsKnown() && !slices.ContainsFunc(identityPaths, path.Equals)
	})
}

// createsAt reports whether an update is, or may be, carried out as a create.
func (b built) createsAt(place visit.Place) bool {
	if b.typed == nil || place == visit.Same {
		return false
	}
	return place != visit.Occupied || b.typed.adopts
}

func (b built) planCreate(ctx context.Context, typeName string, config *tfprotov5.DynamicValue) (*tfprotov5.PlanResourceChangeResponse, error) {
	return b.PlanResourceChange(ctx, &tfprotov5.PlanResourceChangeRequest{
		TypeName:         typeName,
		Config:           config,
		PriorState:       &tfprotov5.DynamicValue{MsgPack: []byte{msgpcode.Nil}},
		ProposedNewState: config,
	})
}

// asCreate turns an update into the create of the same object, from the configuration alone:
// the planned values hold what the old cluster had allocated.
func (b built) asCreate(ctx context.Context, update *tfprotov5.ApplyResourceChangeRequest) (*tfprotov5.ApplyResourceChangeRequest, error) {
	values, err := b.decodeAll(update.PriorState, update.Config)
	if err != nil {
		return nil, err
	}
	// Dependants know the name, even if it was generated.
	create := *update
	create.Config, err = b.encodeWith(values[1], values[0], []cty.Path{inFirst("metadata", "name")})
	if err != nil {
		return nil, err
	}
	plan, err := b.planCreate(ctx, update.TypeName, create.Config)
	if err != nil {
		return nil, err
	}
	if failed(plan.Diagnostics) {
		return nil, fmt.Errorf("cannot plan the create of this %s in the new cluster: %s", update.TypeName, plan.Diagnostics[0].Summary)
	}
	create.PriorState = &tfprotov5.DynamicValue{MsgPack: []byte{msgpcode.Nil}}
	create.PlannedState = plan.PlannedState
	create.PlannedPrivate = plan.PlannedPrivate
	return &create, nil
}
