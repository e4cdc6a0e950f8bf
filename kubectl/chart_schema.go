package kubectl

import (
	"maps"

	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/chart"
)

const chartType = "kubectl_chart"

// Schema has the arguments of a bundle, and those of helm_release 3 that say what to render.
func (chartHandler) Schema() schema.Schema {
	attributes := bundleAttributes()
	maps.Copy(attributes, sourceAttributes())
	maps.Copy(attributes, valueAttributes())
	maps.Copy(attributes, map[string]schema.Attribute{
		"name": schema.StringAttribute{Required: true, MarkdownDescription: "The name of the release. Changing it replaces the release."},
		"namespace": schema.StringAttribute{
			Optional: true, Computed: true,
			MarkdownDescription: "The namespace of the release, and of its objects that name none. Changing it replaces the release. " +
				"At first it defaults to `HELM_NAMESPACE`, else `default`.",
		},
		"create_namespace": flag(false, "Create the namespace if it is missing. It is never deleted. Defaults to `false`."),
		"skip_crds":        flag(false, "Leave out the files in `crds/`, which are otherwise applied and upgraded. Defaults to `false`."),
		"disable_webhooks": flag(false, "Leave out the chart's hooks. Defaults to `false`."),
		"regenerate": schema.StringAttribute{
			Optional:            true,
			MarkdownDescription: "Any text. A new value makes the chart's generated passwords and certificates anew. Removing it makes none.",
		},
		"rerun_hooks": schema.StringAttribute{
			Optional: true,
			MarkdownDescription: "Any text. A new value renders the chart again and runs its upgrade hooks, " +
				"or its install hooks if it starts with `install`. Removing it runs none.",
		},
		"status":        result("`complete`; after a failed apply `partly created` or `partly updated`; or `imported` until the first apply."),
		"chart_version": result("The version of the chart that is installed."),
		"app_version":   result("The chart's `appVersion`."),
		"chart_digest":  result("The SHA-256 of the chart's archive, or of the files in its folder. It also covers what `dependency_update` has fetched."),
		"notes": schema.StringAttribute{
			Computed: true, Sensitive: true,
			MarkdownDescription: "The chart's rendered `NOTES.txt`. It is empty if it would hold a value of `set_wo`.",
		},
		"rendered": schema.StringAttribute{
			Computed: true, Sensitive: true,
			MarkdownDescription: "The provider's record of the rendered objects and the generated values. Its format may change.",
		},
	})
	return schema.Schema{
		MarkdownDescription: "Installs a Helm chart. Its objects are managed as a bundle: the plan names each changed field, " +
			"drift is repaired, CRDs are upgraded, and generated passwords stay.",
		Attributes: attributes, Blocks: bundleBlocks(),
	}
}

func sourceAttributes() map[string]schema.Attribute {
	return map[string]schema.Attribute{
		"chart": schema.StringAttribute{
			Required: true, Validators: []validator.String{stringvalidator.LengthAtLeast(1)},
			MarkdownDescription: "The chart's name in `repository`. Without one: a folder, an archive, the URL of an archive, " +
				"an `oci://` reference, which may end in a digest, or `repo/chart` for a repository that Helm knows.",
		},
		"repository": schema.StringAttribute{
			Optional: true, MarkdownDescription: "The URL of a chart repository, or `oci://` and the path in a registry. Its login comes from the provider's `registry` blocks.",
		},
		"version": schema.StringAttribute{
			Optional: true, Computed: true,
			MarkdownDescription: "The chart's version, or a constraint such as `~1.4`. Defaults to the newest. It stays at what it has resolved to until you change it. " +
				"A folder, an archive or a URL has only its own version, whatever this says.",
		},
		"devel":             schema.BoolAttribute{Optional: true, MarkdownDescription: "Without `version`, let a pre-release count as the newest. Defaults to `false`."},
		"dependency_update": flag(false, "Fetch the dependencies that the chart's `charts/` folder lacks. Defaults to `false`."),
	}
}

func valueAttributes() map[string]schema.Attribute {
	const nameDescription = "The path of the value, as for `helm --set`, such as `image.tag` or `hosts[0]`."
	setting := func(value schema.StringAttribute) schema.NestedAttributeObject {
		value.MarkdownDescription = "The value, as for `helm --set`: a comma or a backslash in it needs a backslash before it."
		return schema.NestedAttributeObject{Attributes: map[string]schema.Attribute{
			"name":  schema.StringAttribute{Required: true, WriteOnly: value.WriteOnly, MarkdownDescription: nameDescription},
			"value": value,
			"type": schema.StringAttribute{
				Optional: true, WriteOnly: value.WriteOnly,
				Validators: []validator.String{stringvalidator.OneOf("auto", chart.AsString, chart.AsLiteral)},
				MarkdownDescription: "`auto` reads whole numbers, booleans and `null` as such, and `string` does not. " +
					"`literal` reads the value as YAML, and the name as one top-level key. Defaults to `auto`.",
			},
		}}
	}
	return map[string]schema.Attribute{
		"values": schema.ListAttribute{
			Optional: true, ElementType: types.StringType, MarkdownDescription: "Texts of values files, each of one YAML document. A later one wins.",
		},
		"set": schema.ListNestedAttribute{
			Optional: true, NestedObject: setting(schema.StringAttribute{Optional: true}), MarkdownDescription: "Single values. They win over `values`.",
		},
		"set_list": schema.ListNestedAttribute{
			Optional: true, MarkdownDescription: "Lists. They win over `set`.",
			NestedObject: schema.NestedAttributeObject{Attributes: map[string]schema.Attribute{
				"name":  schema.StringAttribute{Required: true, MarkdownDescription: nameDescription},
				"value": schema.ListAttribute{Required: true, ElementType: types.StringType, MarkdownDescription: "The items. They are joined as for `helm --set`, so give an empty list, or an item with a comma, in `values`."},
			}},
		},
		"set_sensitive": schema.ListNestedAttribute{
			Optional: true, NestedObject: setting(schema.StringAttribute{Required: true, Sensitive: true}),
			MarkdownDescription: "Values that are masked wherever the chart puts them. They win over `set_list`.",
		},
		"set_wo": schema.ListNestedAttribute{
			Optional: true, WriteOnly: true, NestedObject: setting(schema.StringAttribute{Required: true, WriteOnly: true}),
			MarkdownDescription: "Values that are in neither state nor plan, and nor are the objects that hold them. They win over all others. " +
				"They may be ephemeral. Needs Terraform or OpenTofu 1.11.",
		},
		"set_wo_revision": schema.Int64Attribute{
			Optional: true, Validators: []validator.Int64{int64validator.AtLeast(1)},
			MarkdownDescription: "Change it to apply other values of `set_wo`. Until then the release keeps those that it has.",
		},
	}
}
