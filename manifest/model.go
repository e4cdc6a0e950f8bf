package manifest

import (
	"cmp"
	"maps"
	"regexp"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/kubemux/terraform-provider-kubemux/internal/explain"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/ready"
	"github.com/kubemux/terraform-provider-kubemux/internal/lifecycle"
	"github.com/kubemux/terraform-provider-kubemux/internal/packing"
	"github.com/kubemux/terraform-provider-kubemux/internal/tfvalue"
)

// model holds handles in its dynamic attributes. valueOf and handleOf translate them.
type model struct {
	Manifest        types.Dynamic `tfsdk:"manifest"`
	Object          types.Dynamic `tfsdk:"object"`
	ComputedFields  types.List    `tfsdk:"computed_fields"`
	SensitiveFields types.List    `tfsdk:"sensitive_fields"`
	PublicFields    types.List    `tfsdk:"public_fields"`
	FieldManager    types.List    `tfsdk:"field_manager"`
	Timeouts        types.List    `tfsdk:"timeouts"`
	Wait            types.List    `tfsdk:"wait"`
	WaitFor         types.Object  `tfsdk:"wait_for"`
	LastChange      types.String  `tfsdk:"last_change"`

	ReplaceOnImmutable types.Bool `tfsdk:"replace_on_immutable"`
}

func valueOf(bodies *packing.Exchange, handle types.Dynamic) tfvalue.Value {
	if handle.IsUnknown() || handle.IsUnderlyingValueUnknown() {
		return unknown
	}
	if text, ok := handle.UnderlyingValue().(types.String); ok && !text.IsNull() {
		return bodies.Value(text.ValueString())
	}
	return tfvalue.Value{}
}

func handleOf(bodies *packing.Exchange, value tfvalue.Value) types.Dynamic {
	switch value.Kind {
	case tfvalue.Null:
		return types.DynamicNull()
	case tfvalue.Unknown:
		return types.DynamicUnknown()
	default:
		return types.DynamicValue(types.StringValue(bodies.Handle(value)))
	}
}

// manifest returns the stored manifest. After an import, hashicorp/kubernetes has only object.
func (m model) manifest(bodies *packing.Exchange) tfvalue.Value {
	if manifest := valueOf(bodies, m.Manifest); manifest.Kind != tfvalue.Null {
		return manifest
	}
	return outline(lifecycle.RefOf(valueOf(bodies, m.Object)))
}

func (m model) computedFields() []string {
	if m.ComputedFields.IsNull() {
		return []string{"metadata.annotations", "metadata.labels"}
	}
	return tfvalue.Strings(m.ComputedFields)
}

// load returns a manifest as free-form JSON, without what is never sent.
func load(manifest tfvalue.Value) object.Object {
	var o object.Object
	o, _ = object.WithoutNulls(manifest.Free()).(map[string]any)
	delete(o, "status")
	if compiled, ok := compiledTyping(o.Ref()); ok {
		o = coerced(o, compiled.shape)
	} else if o["metadata"] != nil {
		o["metadata"] = coerce(o["metadata"], metadataShape)
	}
	return o
}

// only returns an attribute of a block that occurs once at most.
func only[T attr.Value](block types.List, name string) (value T) {
	for _, element := range block.Elements() {
		if fields, ok := element.(types.Object); ok {
			value, _ = fields.Attributes()[name].(T)
		}
	}
	return value
}

// readiness turns the wait block into a check, which is nil if there is nothing to wait for.
func (m model) readiness() (ready.Check, error) {
	if fields, _ := m.WaitFor.Attributes()["fields"].(types.Map); len(fields.Elements()) > 0 {
		checks, err := fieldChecks(fields)
		return ready.All(checks...), err
	}
	var block types.Object
	for _, element := range m.Wait.Elements() {
		block, _ = element.(types.Object)
	}
	return waitCheck(block)
}

// criteria returns a check for each criterion that is set.
func criteria(rollout types.Bool, fields types.Map, conditions types.List) ([]ready.Check, error) {
	checks, err := fieldChecks(fields)
	if rollout.ValueBool() {
		checks = slices.Insert(checks, 0, ready.Rollout)
	}
	for _, element := range conditions.Elements() {
		condition, _ := element.(types.Object)
		kind, _ := condition.Attributes()["type"].(types.String)
		status, _ := condition.Attributes()["status"].(types.String)
		checks = append(checks, ready.Condition(kind.ValueString(), cmp.Or(status.ValueString(), "True")))
	}
	return checks, err
}

func fieldChecks(fields types.Map) ([]ready.Check, error) {
	var checks []ready.Check
	patterns := tfvalue.StringMap(fields)
	for _, key := range slices.Sorted(maps.Keys(patterns)) {
		check, err := fieldCheck(key, patterns[key])
		if err != nil {
			return nil, explain.Problemf("Invalid wait block", "In the field %s: %v", key, err)
		}
		checks = append(checks, check)
	}
	return checks, nil
}

func fieldCheck(field, expression string) (ready.Check, error) {
	path, err := object.ParsePath(field)
	if err != nil {
		return nil, err
	}
	if expression == "*" {
		// It stands for any value, which the empty expression matches.
		expression = ""
	}
	pattern, err := regexp.Compile(expression)
	if err != nil {
		return nil, err
	}
	return ready.Field(path, pattern.MatchString), nil
}
