package kubectl

import (
	"context"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/describe"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/fields"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/notice"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/yaml"
	"github.com/kubemux/terraform-provider-kubemux/internal/packing"
	"github.com/kubemux/terraform-provider-kubemux/internal/tfvalue"
)

type manifestModel struct {
	Text
	Arguments
	WriteOnly          types.String `tfsdk:"yaml_body_wo"`
	ServerSideApply    types.Bool   `tfsdk:"server_side_apply"`
	ForceNew           types.Bool   `tfsdk:"force_new"`
	ReplaceOnImmutable types.Bool   `tfsdk:"replace_on_immutable"`
	UpgradeAPIVersion  types.Bool   `tfsdk:"upgrade_api_version"`
	DriftEngine        types.String `tfsdk:"drift_engine"`
	ShowDriftValues    types.String `tfsdk:"show_drift_values"`
	MaskPaths          types.List   `tfsdk:"mask_paths"`
	WaitFor            types.List   `tfsdk:"wait_for"`
	LastChange         types.String `tfsdk:"last_change"`
	Results
}

// Results holds the computed attributes of kubectl_manifest.
// It is exported so that the framework can fill it when embedded.
type Results struct {
	APIVersion  types.String `tfsdk:"api_version"`
	Kind        types.String `tfsdk:"kind"`
	Name        types.String `tfsdk:"name"`
	Namespace   types.String `tfsdk:"namespace"`
	UID         types.String `tfsdk:"uid"`
	LiveUID     types.String `tfsdk:"live_uid"`
	Drift       types.String `tfsdk:"drift"`
	Parsed      types.String `tfsdk:"yaml_body_parsed"`
	Applied     types.String `tfsdk:"yaml_incluster"`
	LiveApplied types.String `tfsdk:"live_manifest_incluster"`
}

func (m manifestModel) ref() object.Ref {
	return object.Ref{
		APIVersion: m.APIVersion.ValueString(),
		Kind:       m.Kind.ValueString(),
		Namespace:  m.Namespace.ValueString(),
		Name:       m.Name.ValueString(),
	}
}

func (m *manifestModel) setRef(ref object.Ref) {
	m.APIVersion = types.StringValue(ref.APIVersion)
	m.Kind = types.StringValue(ref.Kind)
	m.Namespace = tfvalue.StringOrNull(ref.Namespace)
	m.Name = types.StringValue(ref.Name)
}

// confidential reports whether the body is given as yaml_body_wo.
func (m manifestModel) confidential() bool { return m.YAMLBody.IsNull() }

func (m manifestModel) large() bool {
	_, packed := stubDigest(m.YAMLBody.ValueString())
	return packed || len(m.YAMLBody.ValueString()) >= object.Threshold
}

// mask hides what this model or one of the others calls sensitive.
func (m manifestModel) mask(others ...manifestModel) fields.Mask {
	mask := fields.Mask{Public: tfvalue.Patterns(m.PublicFields)}
	for _, each := range append(others, m) {
		mask.Sensitive = append(mask.Sensitive, tfvalue.Patterns(each.SensitiveFields, each.MaskPaths)...)
		mask.PathsOnly = mask.PathsOnly || each.hidesValues() || each.confidential()
	}
	return mask
}

// text returns the body, from the configuration or from private state.
func (m manifestModel) text(bodies *packing.Exchange) (string, error) {
	switch {
	case !m.confidential():
		expanded, err := bodies.Expand(tfvalue.Text(m.YAMLBody.ValueString()))
		return expanded.Text, err
	case m.WriteOnly.IsNull():
		return "", object.ErrNoBody
	}
	return m.WriteOnly.ValueString(), nil
}

// parse reads the body, and keeps its sensitive values out of every later message.
func (m manifestModel) parse(ctx context.Context, bodies *packing.Exchange) (yaml.Parsed, error) {
	text, err := m.text(bodies)
	if err != nil {
		return yaml.Parsed{}, err
	}
	parsed, err := parseManifest(text)
	if err != nil {
		return parsed, err
	}
	parsed.Object = parsed.Object.InNamespace(m.OverrideNamespace.ValueString())
	m.mask().Hide(ctx, parsed.Object)
	if m.confidential() {
		hideContent(ctx, parsed.Object)
	}
	return parsed, nil
}

// hideContent keeps every value of an object, but for its identity, out of messages.
func hideContent(ctx context.Context, o object.Object) {
	content := maps.Clone(o)
	content["metadata"] = []any{o.Field("metadata", "labels"), o.Field("metadata", "annotations")}
	ref := o.Ref()
	notice.Hide(ctx, slices.DeleteFunc(object.Spellings(map[string]any(content)), func(value string) bool {
		return slices.Contains([]string{ref.APIVersion, ref.Kind, ref.Namespace, ref.Name, "true", "false"}, value)
	})...)
}

// render returns yaml_body_parsed.
func (m manifestModel) render(o object.Object, moved ...string) (types.String, error) {
	if m.confidential() || m.large() || m.hidesValues() {
		return types.StringValue(summary(o.Ref())), nil
	}
	text, err := yaml.Render(m.masked(o, moved...))
	return types.StringValue(tfvalue.FromFree(text).Text), err
}

// masked returns an object as yaml_body_parsed may show it. mask_paths does not apply there.
func (m manifestModel) masked(o object.Object, moved ...string) object.Object {
	return fields.Mask{Sensitive: append(tfvalue.Patterns(m.SensitiveFields), moved...), Public: tfvalue.Patterns(m.PublicFields)}.Redact(o)
}

// renderDrift returns the drift attribute.
func (m manifestModel) renderDrift(changes []fields.Change, salt string) string {
	return describe.Tree(changes, func(change fields.Change) string {
		switch mode := m.ShowDriftValues.ValueString(); {
		case mode == "full":
			return describe.Values(change)
		case mode == "hash" && change.Shown != nil:
			return fields.Digest(salt, change.Shown.Old)[:8] + " -> " + fields.Digest(salt, change.Shown.New)[:8]
		}
		return "changed"
	})
}
