package legacy

import (
	"context"
	"slices"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/visit"
)

// planForPlace is the SDK's plan, but replaces no object on a guess. While the cluster is unknown, so is what
// it has allocated, and an argument that refers to such a value would replace its object though nothing changes.
// So an update is planned. On another cluster it stays one, since it is carried out as a create.
func (b built) planForPlace(ctx context.Context, request *tfprotov5.PlanResourceChangeRequest) (*tfprotov5.PlanResourceChangeResponse, error) {
	replacement, err := b.PlanResourceChange(ctx, request)
	place := visit.PlaceOf(ctx)
	mayCreate := place == visit.Unknown || place == visit.Empty
	if err != nil || !mayCreate || isNull(request.PriorState) || len(replacement.RequiresReplace) == 0 {
		return replacement, err
	}
	values, err := b.decodeAll(request.PriorState, request.Config, request.ProposedNewState)
	if err != nil {
		return nil, err
	}
	prior, config, proposed := values[0], values[1], values[2]
	held := slices.DeleteFunc(pathsOf(replacement.RequiresReplace), func(path cty.Path) bool {
		if place == visit.Empty {
			// Under another name it is another object, in any cluster.
			return path[:1].Equals(cty.GetAttrPath("id")) || path[:1].Equals(cty.GetAttrPath("metadata"))
		}
		return valueAt(config, path).IsWhollyKnown()
	})
	if len(held) == 0 {
		return replacement, nil
	}
	unchanged := *request
	unchanged.Config, err = b.encodeWith(config, prior, held)
	if err != nil {
		return nil, err
	}
	unchanged.ProposedNewState, err = b.encodeWith(proposed, prior, held)
	if err != nil {
		return nil, err
	}
	update, err := b.PlanResourceChange(ctx, &unchanged)
	if err != nil || failed(update.Diagnostics) || len(update.RequiresReplace) > 0 {
		return replacement, err
	}
	values, err = b.decodeAll(update.PlannedState)
	if err != nil {
		return nil, err
	}
	update.PlannedState, err = b.encodeWith(values[0], proposed, held)
	return update, err
}

// encodeWith encodes a value with some of its parts taken from another, as far as that has them.
func (b built) encodeWith(value, other cty.Value, paths []cty.Path) (*tfprotov5.DynamicValue, error) {
	return b.encodeChanged(value, func(path cty.Path, part cty.Value) cty.Value {
		if slices.ContainsFunc(paths, path.Equals) && valueAt(other, path).Type().Equals(part.Type()) {
			return valueAt(other, path)
		}
		return part
	})
}

// pathsOf converts the SDK's paths, which have no step into a set.
func pathsOf(attributes []*tftypes.AttributePath) []cty.Path {
	paths := make([]cty.Path, len(attributes))
	for i, attribute := range attributes {
		for _, step := range attribute.Steps() {
			switch step := step.(type) {
			case tftypes.AttributeName:
				paths[i] = paths[i].GetAttr(string(step))
			case tftypes.ElementKeyString:
				paths[i] = paths[i].IndexString(string(step))
			case tftypes.ElementKeyInt:
				paths[i] = paths[i].IndexInt(int(step))
			}
		}
	}
	return paths
}
