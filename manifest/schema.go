package manifest

import (
	"github.com/hashicorp/terraform-plugin-framework-validators/listvalidator"
	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/kubemux/terraform-provider-kubemux/internal/tfvalue"
)

// Schema keeps the arguments of hashicorp/kubernetes, so that its configs and states fit unchanged.
func (frontEnd) Schema() schema.Schema {
	type attributes = map[string]schema.Attribute
	one := func(description string, attributes attributes, blocks map[string]schema.Block) schema.Block {
		return schema.ListNestedBlock{
			MarkdownDescription: description, Validators: []validator.List{listvalidator.SizeAtMost(1)},
			NestedObject: schema.NestedBlockObject{Attributes: attributes, Blocks: blocks},
		}
	}
	optional := func(description string) schema.Attribute {
		return schema.StringAttribute{Optional: true, MarkdownDescription: description}
	}
	return schema.Schema{
		Version: version,
		MarkdownDescription: "Manages one Kubernetes object, given as a Terraform value, by server-side apply. " +
			"The cluster, the namespace and the CRD may come in the same apply.",
		Attributes: attributes{
			"manifest": schema.DynamicAttribute{
				Required: true,
				MarkdownDescription: "The object. Terraform prints it in plans, so wrap secret values in `sensitive()`. " +
					"Where `state_storage` packs it, a marker stands in place of each packed part.",
			},
			"object": schema.DynamicAttribute{
				Optional: true, Computed: true, Validators: []validator.Dynamic{objectIsResult{}},
				MarkdownDescription: "The object as the server holds it, with its defaults. An unset field is null. " +
					"It lacks `status`, a Secret's values, `sensitive_fields` and the parts that are packed in `manifest`. " +
					"Passwords, tokens and private keys in it are masked. Do not set it.",
			},
			"computed_fields": schema.ListAttribute{
				Optional: true, ElementType: types.StringType,
				MarkdownDescription: "Paths whose live values are not drift, such as `spec.ports[0].name` or `metadata.labels[\"a/b\"]`. " +
					"One is sent as configured at first and when you edit it, and otherwise keeps its live value. Defaults to `metadata.labels` and `metadata.annotations`.",
			},
			"public_fields": schema.ListAttribute{Optional: true, ElementType: types.StringType, MarkdownDescription: aboutPublicFields},
			"sensitive_fields": schema.ListAttribute{
				Optional: true, ElementType: types.StringType,
				MarkdownDescription: "Paths, such as `spec.password` or `spec.users[*].token`, that are null in `object` and whose values are masked in messages. " +
					"Terraform prints `manifest` itself, so also wrap those values in `sensitive()`.",
			},
			"replace_on_immutable": schema.BoolAttribute{
				Optional: true,
				MarkdownDescription: "Replace the object when the server confirms that an edit cannot be made in place, and that it would create the new one. " +
					"Also replace a custom resource or a load balancer whose name is unknown at plan. " +
					"A Namespace, CRD, claim or volume is never replaced for this. Defaults to `false`.",
			},
			"wait_for": schema.ObjectAttribute{
				Optional: true, AttributeTypes: map[string]attr.Type{"fields": types.MapType{ElemType: types.StringType}},
				MarkdownDescription: "The same as `fields` in the `wait` block, which it overrides.",
				DeprecationMessage:  "Use the wait block.",
			},
			"last_change": schema.StringAttribute{
				Computed: true, MarkdownDescription: "The paths that the planned or the last update changes. It lists 40, and counts the rest.",
			},
		},
		Blocks: map[string]schema.Block{
			"field_manager": one("How the object is applied.", attributes{
				"name": optional("Name of the field manager. Defaults to `Terraform`."),
				"force_conflicts": schema.BoolAttribute{
					Optional: true, MarkdownDescription: "Take fields that another manager owns, instead of failing. Defaults to `false`.",
				},
			}, nil),
			"timeouts": one("Time limits.", tfvalue.TimeoutAttributes(), nil),
			"wait":     one(aboutWait, waitBlockAttributes(), waitBlockBlocks()),
		},
	}
}
