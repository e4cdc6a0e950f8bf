package providertest

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2/hcldec"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"
	"github.com/zclconf/go-cty/cty/msgpack"

	"github.com/kubemux/terraform-provider-kubemux/internal/provider"
)

// schema is that of a resource type, or of the provider block.
type schema struct {
	version   int64
	block     *tfprotov6.SchemaBlock
	spec      hcldec.Spec
	valueType cty.Type
}

// schemas are fetched once, and each resource type's is converted on first use.
type schemas struct {
	provider  *schema
	resources map[string]func() *schema
}

var served = sync.OnceValue(func() schemas {
	ctx := context.Background()
	server := must(provider.New(ctx, provider.Kubernetes))
	response := must(server.GetProviderSchema(ctx, &tfprotov6.GetProviderSchemaRequest{}))
	if len(response.Diagnostics) > 0 {
		panic(fmt.Sprintf("the provider's schema: %+v", *response.Diagnostics[0]))
	}
	all := schemas{provider: newSchema(response.Provider), resources: map[string]func() *schema{}}
	for name, resource := range response.ResourceSchemas {
		all.resources[name] = sync.OnceValue(func() *schema { return newSchema(resource) })
	}
	return all
})

// must is for what only a fault of this package or of the schema can break.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func typeOf(address string) string {
	typeName, _, _ := strings.Cut(address, ".")
	return typeName
}

// schemaOf is for an address that has passed checkAddress.
func schemaOf(address string) *schema { return served().resources[typeOf(address)]() }

func checkAddress(address string) error {
	if served().resources[typeOf(address)] == nil {
		return fmt.Errorf("%s: the provider has no such resource type", address)
	}
	return nil
}

func newSchema(s *tfprotov6.Schema) *schema {
	return &schema{version: s.Version, block: s.Block, spec: blockSpec(s.Block), valueType: ctyType(s.ValueType())}
}

func ctyType(t tftypes.Type) cty.Type { return must(ctyjson.UnmarshalType(must(json.Marshal(t)))) }

func blockSpec(block *tfprotov6.SchemaBlock) hcldec.Spec {
	spec := hcldec.ObjectSpec{}
	for _, attribute := range block.Attributes {
		spec[attribute.Name] = &hcldec.AttrSpec{Name: attribute.Name, Type: configType(attribute), Required: attribute.Required}
	}
	for _, nested := range block.BlockTypes {
		spec[nested.TypeName] = nestedSpec(nested)
	}
	return spec
}

// configType lets the items of a nested list leave out what is optional.
func configType(attribute *tfprotov6.SchemaAttribute) cty.Type {
	full := ctyType(attribute.ValueType())
	if attribute.NestedType == nil || !full.IsListType() {
		return full
	}
	var optional []string
	for _, nested := range attribute.NestedType.Attributes {
		if !nested.Required {
			optional = append(optional, nested.Name)
		}
	}
	return cty.List(cty.ObjectWithOptionalAttrs(full.ElementType().AttributeTypes(), optional))
}

func nestedSpec(nested *tfprotov6.SchemaNestedBlock) hcldec.Spec {
	name, inner := nested.TypeName, blockSpec(nested.Block)
	least, most := int(nested.MinItems), int(nested.MaxItems)
	switch nested.Nesting {
	case tfprotov6.SchemaNestedBlockNestingModeSingle:
		return &hcldec.BlockSpec{TypeName: name, Nested: inner, Required: least == 1}
	case tfprotov6.SchemaNestedBlockNestingModeList:
		return &hcldec.BlockListSpec{TypeName: name, Nested: inner, MinItems: least, MaxItems: most}
	case tfprotov6.SchemaNestedBlockNestingModeSet:
		return &hcldec.BlockSetSpec{TypeName: name, Nested: inner, MinItems: least, MaxItems: most}
	default:
		panic(fmt.Sprintf("the block %s has the nesting mode %s, which providertest cannot decode", name, nested.Nesting))
	}
}

func (s *schema) null() cty.Value { return cty.NullVal(s.valueType) }

func (s *schema) encode(value cty.Value) *tfprotov6.DynamicValue {
	return &tfprotov6.DynamicValue{MsgPack: must(msgpack.Marshal(value, s.valueType))}
}

func (s *schema) decode(value *tfprotov6.DynamicValue) (cty.Value, error) {
	switch {
	case value == nil:
		return s.null(), nil
	case len(value.MsgPack) > 0:
		return msgpack.Unmarshal(value.MsgPack, s.valueType)
	}
	return ctyjson.Unmarshal(value.JSON, s.valueType)
}
