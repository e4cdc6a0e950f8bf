package tfvalue

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// The conversions go by way of the wire format, which both sides already speak.
var envelope = tftypes.Object{AttributeTypes: map[string]tftypes.Type{"value": tftypes.DynamicPseudoType}}

// Dynamic returns the value as the plugin framework holds it.
func (v Value) Dynamic(ctx context.Context) (types.Dynamic, error) {
	attributes := Attributes{}
	attributes.Set("value", true, v)
	wrapped, err := tfprotov6.DynamicValue{MsgPack: attributes.Join()}.Unmarshal(envelope)
	if err != nil {
		return types.Dynamic{}, err
	}
	var fields map[string]tftypes.Value
	if err := wrapped.As(&fields); err != nil {
		return types.Dynamic{}, err
	}
	converted, err := types.DynamicType.ValueFromTerraform(ctx, fields["value"])
	dynamic, _ := converted.(types.Dynamic)
	return dynamic, err
}

// FromFramework is the reverse of Dynamic.
func FromFramework(ctx context.Context, value attr.Value) (Value, error) {
	raw, err := value.ToTerraformValue(ctx)
	if err != nil {
		return Value{}, err
	}
	encoded, err := tfprotov6.NewDynamicValue(envelope, tftypes.NewValue(envelope, map[string]tftypes.Value{"value": raw}))
	if err != nil {
		return Value{}, err
	}
	attributes, err := SplitAttributes(encoded.MsgPack)
	if err != nil {
		return Value{}, err
	}
	return attributes.Get("value", true)
}

// Patterns reads lists of paths.
func Patterns(lists ...types.List) object.Patterns {
	var patterns object.Patterns
	for _, list := range lists {
		patterns = append(patterns, object.NewPatterns(Strings(list)...)...)
	}
	return patterns
}
