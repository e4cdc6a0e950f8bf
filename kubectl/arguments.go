package kubectl

import (
	"cmp"
	"context"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/engine"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/fields"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/internal/tfvalue"
)

// The structs here are exported so that the framework can fill them when embedded.

// Text holds the arguments of the resources that are given YAML.
type Text struct {
	YAMLBody          types.String `tfsdk:"yaml_body"`
	OverrideNamespace types.String `tfsdk:"override_namespace"`
}

// Arguments holds what kubectl_manifest, kubectl_manifests and kubectl_chart have in common.
type Arguments struct {
	FieldManager    types.String `tfsdk:"field_manager"`
	ForceConflicts  types.Bool   `tfsdk:"force_conflicts"`
	ApplyOnly       types.Bool   `tfsdk:"apply_only"`
	IgnoreFields    types.List   `tfsdk:"ignore_fields"`
	SensitiveFields types.List   `tfsdk:"sensitive_fields"`
	PublicFields    types.List   `tfsdk:"public_fields"`
	ShowValues      types.Bool   `tfsdk:"show_values"`
	Wait            types.Bool   `tfsdk:"wait"`
	WaitForRollout  types.Bool   `tfsdk:"wait_for_rollout"`
	DeleteCascade   types.String `tfsdk:"delete_cascade"`
	ValidateSchema  types.Bool   `tfsdk:"validate_schema"`
	Timeouts        types.Object `tfsdk:"timeouts"`
	ID              types.String `tfsdk:"id"`
}

// keptEmpty lists the arguments that may keep an empty value from state while they are unset.
// They are not declared as computed, since mock_provider would then invent values for them.
var keptEmpty = []string{"override_namespace", "ignore_fields", "sensitive_fields", "mask_paths"}

// fillUnset decides the arguments that the config leaves unset and that have no default. They
// are null, unless state holds the empty value, as some kubectl providers store it.
func (a *Arguments) fillUnset(config, state Arguments) {
	a.Wait = unset(config.Wait, state.Wait, !state.Wait.ValueBool())
	a.IgnoreFields = unsetList(config.IgnoreFields, state.IgnoreFields)
	a.SensitiveFields = unsetList(config.SensitiveFields, state.SensitiveFields)
}

// fillNamespace is fillUnset for override_namespace.
func (t *Text) fillNamespace(config, state Text) {
	t.OverrideNamespace = unset(config.OverrideNamespace, state.OverrideNamespace, state.OverrideNamespace.ValueString() == "")
}

func unset[T interface{ IsNull() bool }](config, state T, stateIsEmpty bool) T {
	if config.IsNull() && !state.IsNull() && stateIsEmpty {
		return state
	}
	return config
}

func unsetList(config, state types.List) types.List {
	return unset(config, state, len(state.Elements()) == 0)
}

// hidesValues reports whether show_values is false, or may turn out to be. Unset means true.
func (a Arguments) hidesValues() bool { return !a.ShowValues.IsNull() && !a.ShowValues.ValueBool() }

func (a Arguments) ignored() object.Patterns { return tfvalue.Patterns(a.IgnoreFields) }

// masksKnown reports whether it is known yet what a plan may show.
func (a Arguments) masksKnown(ctx context.Context) bool {
	return tfvalue.Known(ctx, a.SensitiveFields, a.PublicFields, a.ShowValues)
}

func (a Arguments) serverSide() engine.Method {
	return engine.Method{ServerSide: true, Manager: cmp.Or(a.FieldManager.ValueString(), fields.KubectlManager)}
}

func (a Arguments) deletion() engine.DeleteOptions {
	propagation := "Background"
	if a.Wait.ValueBool() {
		propagation = "Foreground"
	}
	return engine.DeleteOptions{Propagation: cmp.Or(a.DeleteCascade.ValueString(), propagation), Wait: a.Wait.ValueBool()}
}

func (a Arguments) timeout(operation string) types.String {
	configured, _ := a.Timeouts.Attributes()[operation].(types.String)
	if operation == "update" && configured.IsNull() {
		// gavinbunney/kubectl has only the create timeout, and waits that long on updates too.
		return a.timeout("create")
	}
	return configured
}
