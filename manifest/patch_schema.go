package manifest

import (
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringdefault"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/patch"
	"github.com/kubemux/terraform-provider-kubemux/internal/tfvalue"
)

// maxManager is the longest name of a field manager that the API server takes.
const maxManager = 128

func (patchHandler) Schema() schema.Schema {
	type checks = []validator.String
	required := func(description string) schema.Attribute {
		return schema.StringAttribute{Required: true, MarkdownDescription: description, Validators: checks{stringvalidator.LengthAtLeast(1)}}
	}
	paths := func(description string) schema.Attribute {
		return schema.ListAttribute{Optional: true, ElementType: types.StringType, MarkdownDescription: description}
	}
	return schema.Schema{
		MarkdownDescription: "Sets and removes fields of an object that something else owns, and can put them back. " +
			"It waits for the object and its kind, and never creates or deletes it. An object that was made anew is patched again. " +
			"`planned_changes` lists what it writes, and a warning in the plan adds the live values.",
		Attributes: map[string]schema.Attribute{
			"api_version": required("The target's API version, such as `apps/v1`."),
			"kind":        required("The target's kind."),
			"name":        required("The target's name."),
			"namespace":   schema.StringAttribute{Optional: true, MarkdownDescription: "The target's namespace. For a namespaced kind, defaults to `default`."},
			"patch": schema.DynamicAttribute{
				Optional: true, Sensitive: true,
				MarkdownDescription: "The fields to set, by server-side apply. A `null` removes a field, whoever owns it. Mappings merge. " +
					"List items merge by their keys, such as a container's or a variable's `name`; a list without keys is replaced. " +
					"To remove one item, use `patch_json`. A Secret's `stringData` is written to `data`. Set this or `patch_json`.",
			},
			"patch_json": schema.StringAttribute{
				Optional: true, Sensitive: true,
				Validators: checks{stringvalidator.ExactlyOneOf(path.MatchRoot("patch")), stringvalidator.AlsoRequires(path.MatchRoot("patch_type"))},
				MarkdownDescription: "A patch as JSON text, as `kubectl patch` takes it. It runs once: drift is judged on its result, and a repair restores that result. " +
					"An edited patch runs on the object as it would be without the earlier one. In a `json` patch, removing a key that is absent " +
					"and appending items that the list already has change nothing. The first apply after an import removes no list item by its position.",
			},
			"patch_type": schema.StringAttribute{
				Optional: true,
				Validators: checks{
					stringvalidator.OneOf(string(patch.JSON), string(patch.Merge), string(patch.Strategic)),
					stringvalidator.AlsoRequires(path.MatchRoot("patch_json")),
				},
				MarkdownDescription: "The type of `patch_json`, and required with it: `json` (RFC 6902), `merge` (RFC 7386, which replaces whole lists) " +
					"or `strategic` (not for custom resources).",
			},
			"field_manager": schema.StringAttribute{
				Optional: true, Computed: true, Validators: checks{stringvalidator.LengthBetween(1, maxManager)},
				MarkdownDescription: "Name of the field manager. Defaults to `kubemux-patch-` and a random suffix, made once and kept in state. " +
					"A name that you set must be this resource's alone on the object, and stays if you unset it.",
			},
			"force_conflicts": schema.BoolAttribute{
				Optional: true,
				MarkdownDescription: "Change values that a controller or another patch owns, instead of failing. " +
					"Those of kubectl, Helm and Terraform's other resources are taken without it, and no removal needs it. Defaults to `false`.",
			},
			"ignore_fields": paths("Paths in the live object, such as `spec.replicas`, whose changes are not drift. " +
				"Such a field is written at first, and again when its value in the patch changes."),
			"sensitive_fields": paths("Paths in the live object whose values are masked in the plan and in messages, " +
				"such as `spec.template.spec.containers[*].env`. The provider cannot see which values Terraform holds sensitive, so list them here. " +
				"A Secret's values, passwords, tokens and private keys are masked in any case."),
			"public_fields": paths(aboutPublicFields),
			"destroy_behavior": schema.StringAttribute{
				Optional: true, Computed: true, Default: stringdefault.StaticString(string(patch.Relinquish)),
				Validators: checks{stringvalidator.OneOf(string(patch.Relinquish), string(patch.RemoveFields), string(patch.Restore))},
				MarkdownDescription: "What becomes of the fields at destroy, and of a field that leaves the patch. `relinquish`, the default, leaves the values. " +
					"`remove_fields` removes those that the patch set. `restore` puts back what was there before the first apply, removed fields included. " +
					"A value that somebody has set since or also owns stays in any case, and an object that was made anew is left alone. " +
					"Where the earlier value is not known, as after an import, `restore` warns and leaves the field. A create that failed is always restored.",
			},
			"id": schema.StringAttribute{
				Computed: true, MarkdownDescription: "`apiVersion=…,kind=…,namespace=…,name=…,fieldManager=…`, which is also the import id.",
			},
			"planned_changes": schema.StringAttribute{
				Computed: true,
				MarkdownDescription: "A line for each field that the plan sets, removes, repairs or lets go of, with masked values hidden. " +
					"It is null again from the next plan.",
			},
			"object_exists": schema.BoolAttribute{
				Computed: true, MarkdownDescription: "Whether the target existed at the last refresh. If not, the next apply waits for it and patches it.",
			},
			"owned_manifest": schema.StringAttribute{
				Computed: true, Sensitive: true, MarkdownDescription: "The live values of the fields that the patch sets, as JSON.",
			},
			"undo_record": schema.StringAttribute{
				Computed: true, Sensitive: true,
				MarkdownDescription: "The provider's record of the patched fields and their earlier values, a Secret's included. Its format may change.",
			},
		},
		Blocks: map[string]schema.Block{
			"wait": schema.SingleNestedBlock{MarkdownDescription: aboutWait, Attributes: waitBlockAttributes(), Blocks: waitBlockBlocks()},
			"timeouts": schema.SingleNestedBlock{
				MarkdownDescription: "Time limits. Those of a create and an update include the wait for the target, and the `wait` block.",
				Attributes:          tfvalue.TimeoutAttributes(),
			},
		},
	}
}
