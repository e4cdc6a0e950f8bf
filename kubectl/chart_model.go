package kubectl

import (
	"context"
	"path"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/chart"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/chart/source"
	"github.com/kubemux/terraform-provider-kubemux/internal/tfvalue"
)

type chartModel struct {
	Bundle
	ChartInputs
	CreateNamespace types.Bool `tfsdk:"create_namespace"`
	// SetWriteOnly is null in all but the configuration.
	SetWriteOnly types.List   `tfsdk:"set_wo"`
	ChartVersion types.String `tfsdk:"chart_version"`
	AppVersion   types.String `tfsdk:"app_version"`
	ChartDigest  types.String `tfsdk:"chart_digest"`
	Notes        types.String `tfsdk:"notes"`
	Rendered     types.String `tfsdk:"rendered"`
}

// ChartInputs holds the arguments of which a change calls for a render.
type ChartInputs struct {
	Name              types.String `tfsdk:"name"`
	Namespace         types.String `tfsdk:"namespace"`
	Chart             types.String `tfsdk:"chart"`
	Repository        types.String `tfsdk:"repository"`
	Version           types.String `tfsdk:"version"`
	Devel             types.Bool   `tfsdk:"devel"`
	DependencyUpdate  types.Bool   `tfsdk:"dependency_update"`
	Values            types.List   `tfsdk:"values"`
	Set               types.List   `tfsdk:"set"`
	SetList           types.List   `tfsdk:"set_list"`
	SetSensitive      types.List   `tfsdk:"set_sensitive"`
	WriteOnlyRevision types.Int64  `tfsdk:"set_wo_revision"`
	SkipCRDs          types.Bool   `tfsdk:"skip_crds"`
	DisableHooks      types.Bool   `tfsdk:"disable_webhooks"`
	Regenerate        types.String `tfsdk:"regenerate"`
}

// statusImported stands from an import or a move until the first apply. State then has nothing of the
// objects' text, which may hold what set_wo is to keep out of it. Each call reads that from Helm's record.
const statusImported = "imported"

func (m chartModel) imported() bool { return m.Status.ValueString() == statusImported }

func (m ChartInputs) release() chart.Release {
	return chart.Release{Name: m.Name.ValueString(), Namespace: m.Namespace.ValueString()}
}

func (m ChartInputs) sourceKnown(ctx context.Context) bool {
	return tfvalue.Known(ctx, m.Chart, m.Repository, m.Version, m.Devel, m.DependencyUpdate)
}

func (m ChartInputs) known(ctx context.Context) bool {
	return m.sourceKnown(ctx) && tfvalue.Known(ctx, m.Name, m.Namespace, m.Values, m.Set, m.SetList, m.SetSensitive,
		m.WriteOnlyRevision, m.SkipCRDs, m.DisableHooks, m.Regenerate)
}

func (m ChartInputs) source() source.Spec {
	return source.Spec{
		Chart:            m.Chart.ValueString(),
		Repository:       m.Repository.ValueString(),
		Version:          m.Version.ValueString(),
		Devel:            m.Devel.ValueBool(),
		DependencyUpdate: m.DependencyUpdate.ValueBool(),
	}
}

// resolved returns what a configuration's chart has resolved to, as far as that still holds.
func (m chartModel) resolved(config ChartInputs, last source.Known) source.Known {
	known := source.Known{Version: m.ChartVersion.ValueString()}
	sameVersion := config.Version.IsNull() || config.Version.Equal(m.Version) ||
		m.imported() && chart.Satisfies(known.Version, config.Version.ValueString())
	// The same chart may move to another repository.
	if !sameVersion || path.Base(config.Chart.ValueString()) != path.Base(m.Chart.ValueString()) {
		return source.Known{}
	}
	if config.Chart.Equal(m.Chart) && config.Repository.Equal(m.Repository) {
		known.Digest = last.Digest
		known.Dependencies = last.Dependencies
	}
	return known
}

// values returns them in the order in which helm_release lets them win.
func (m chartModel) values() chart.Values {
	all := chart.Values{Files: tfvalue.Strings(m.Values)}
	add := func(list types.List, secrecy chart.Secrecy) {
		for _, item := range list.Elements() {
			all.Settings = append(all.Settings, settingOf(item, secrecy))
		}
	}
	add(m.Set, chart.Public)
	add(m.SetList, chart.Public)
	add(m.SetSensitive, chart.Sensitive)
	add(m.SetWriteOnly, chart.WriteOnly)
	return all
}

func settingOf(item attr.Value, secrecy chart.Secrecy) chart.Setting {
	fields, _ := item.(types.Object)
	text := func(name string) string {
		value, _ := fields.Attributes()[name].(types.String)
		return value.ValueString()
	}
	setting := chart.Setting{Name: text("name"), Value: text("value"), Type: text("type"), Secrecy: secrecy}
	if items, isList := fields.Attributes()["value"].(types.List); isList {
		setting.Value = "{" + strings.Join(tfvalue.Strings(items), ",") + "}"
	}
	return setting
}
