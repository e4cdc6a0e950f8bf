package kubectl

import (
	"github.com/hashicorp/terraform-plugin-framework-validators/listvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/booldefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringdefault"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/fields"
	"github.com/kubemux/terraform-provider-kubemux/internal/tfvalue"
)

// manifestVersion is that of alekc 3: Terraform refuses a state that is newer than its provider.
const manifestVersion = 2

func flag(value bool, description string) schema.BoolAttribute {
	return schema.BoolAttribute{Optional: true, Computed: true, Default: booldefault.StaticBool(value), MarkdownDescription: description}
}

func choice(description string, values ...string) schema.StringAttribute {
	return schema.StringAttribute{
		Optional: true, Computed: true, Default: stringdefault.StaticString(values[0]),
		Validators: []validator.String{stringvalidator.OneOf(values...)}, MarkdownDescription: description,
	}
}

func result(description string) schema.StringAttribute {
	return schema.StringAttribute{Computed: true, MarkdownDescription: description}
}

func paths(description string) schema.ListAttribute {
	return schema.ListAttribute{Optional: true, ElementType: types.StringType, MarkdownDescription: description}
}

func overrideNamespace() schema.Attribute {
	return schema.StringAttribute{Optional: true, MarkdownDescription: "Namespace to use in place of the one in the YAML. Cluster-scoped objects ignore it."}
}

// sharedArguments declares Arguments, less the id and the timeouts.
func sharedArguments() map[string]schema.Attribute {
	return map[string]schema.Attribute{
		"field_manager": schema.StringAttribute{
			Optional: true, Computed: true, Default: stringdefault.StaticString(fields.KubectlManager),
			MarkdownDescription: "Field manager of a server-side apply. Defaults to `kubectl`, in place of which a bundle takes a name of its own. Changing it hands the applied fields to the new name.",
		},
		"force_conflicts": flag(false, "Take fields that another manager owns in a server-side apply, instead of failing. Defaults to `false`."),
		"apply_only":      flag(false, "Never delete: destroying the resource leaves the cluster as it is. Defaults to `false`."),
		"ignore_fields": paths("Paths whose live values are not drift, such as `spec.replicas` or `webhooks[*].namespaceSelector`. " +
			"An ignored field takes its configured value on create and when that value changes. Otherwise it keeps its live value."),
		"sensitive_fields": paths("Paths whose values are masked in plans and messages. `*` stands for any one key or list position, and `**` for any depth. A Secret's values, passwords, tokens and private keys are masked in any case."),
		"public_fields":    paths("Paths whose values are shown although their name or shape says that they are secret, such as `data.token_rules`."),
		"show_values": schema.BoolAttribute{
			Optional: true, MarkdownDescription: "With `false`, plans list the changed paths without their values. Defaults to `true`.",
		},
		"wait": schema.BoolAttribute{
			Optional: true, Computed: true, MarkdownDescription: "Delete in the foreground, and wait until the object is gone. Defaults to `false`.",
		},
		"delete_cascade": schema.StringAttribute{
			Optional: true, Validators: []validator.String{stringvalidator.OneOf("Background", "Foreground")},
			MarkdownDescription: "Deletion propagation, `Background` or `Foreground`. Defaults to `Foreground` with `wait`, else `Background`.",
		},
		"validate_schema": flag(true, "Accepted for compatibility. The API server validates every write, and its warnings about unknown fields are shown."),
	}
}

func timeoutsBlock() schema.Block {
	return schema.SingleNestedBlock{Attributes: tfvalue.TimeoutAttributes(), MarkdownDescription: "Time limits."}
}

// Schema has every argument and attribute of gavinbunney/kubectl and alekc/kubectl.
func (manifestFrontEnd) Schema() schema.Schema {
	attributes := sharedArguments()
	for name, attribute := range map[string]schema.Attribute{
		"override_namespace": overrideNamespace(),
		"yaml_body": schema.StringAttribute{
			Optional: true, Sensitive: true,
			Validators: []validator.String{stringvalidator.ExactlyOneOf(path.MatchRoot("yaml_body_wo"))},
			MarkdownDescription: "The object, as one YAML or JSON document. Where `state_storage` packs it, state and references hold a short placeholder instead. " +
				"Set either this or `yaml_body_wo`.",
		},
		"yaml_body_wo": schema.StringAttribute{
			Optional: true, Sensitive: true, WriteOnly: true,
			MarkdownDescription: "The object, kept out of state and plan files but for its identity. It takes ephemeral values. " +
				"Changes and drift are noticed by salted digests. Needs Terraform or OpenTofu 1.11.",
		},
		"server_side_apply": flag(false, "Use server-side apply instead of a three-way merge. Defaults to `false`."),
		"force_new":         flag(false, "Delete and create the object on any change to the body. Defaults to `false`."),
		"replace_on_immutable": schema.BoolAttribute{
			Optional: true,
			MarkdownDescription: "Replace the object when the server confirms that an edit cannot be made in place, and that it would create the new one. " +
				"A Namespace, CRD, claim or volume is never replaced for this. Defaults to `false`.",
		},
		"upgrade_api_version": flag(false, "Accepted for compatibility. A new version of the same API group is always an update, "+
			"since it is the same object."),
		"wait_for_rollout": flag(true, "Wait for a Deployment, DaemonSet or StatefulSet to roll out, or an APIService to become available. Defaults to `true`."),
		"drift_engine": choice("How drift is found: `client` compares the body with the live object, and `server` compares the live object "+
			"with a dry run. Defaults to `client`.", "client", "server"),
		"show_drift_values": choice("What `drift` shows beside each path: `none`, `hash` or `full`. Defaults to `none`.", "none", "hash", "full"),
		"mask_paths":        paths("More paths to mask in `drift` and `last_change`. `*` stands for one step and `**` for any number."),

		"id":          result("The object's path in the style of the API, such as `/api/v1/namespaces/shop/configmaps/web`."),
		"api_version": result("The object's apiVersion."),
		"kind":        result("The object's kind."),
		"name":        result("The object's name."),
		"namespace":   result("The namespace from the body or `override_namespace`. Null if neither sets one."),
		"uid":         result("The object's UID at the last apply."),
		"live_uid":    result("The object's UID at the last refresh."),
		"drift":       result("The paths that were changed outside Terraform, as YAML. Empty if there are none."),
		"last_change": result("What the planned or the last update changes: a line for each path, with its old and new value. " +
			"It lists 40 paths and 120 characters of each value, and counts the rest."),
		"yaml_body_parsed": result("The body with sorted keys and masked values. For a body of 16 KiB or more, for `yaml_body_wo` and with `show_values = false`, " +
			"it holds only the object's identity."),
		"yaml_incluster": schema.StringAttribute{
			Computed: true, Sensitive: true, MarkdownDescription: "Fingerprint of the live object at the last apply or import. In `ignore_changes`, it hides drift.",
		},
		"live_manifest_incluster": schema.StringAttribute{
			Computed: true, Sensitive: true, MarkdownDescription: "Differs from `yaml_incluster` while the object has drifted.",
		},
	} {
		attributes[name] = attribute
	}
	return schema.Schema{
		Version:             manifestVersion,
		MarkdownDescription: "Manages one Kubernetes object, given as YAML. An object that already exists is adopted.",
		Attributes:          attributes,
		Blocks:              map[string]schema.Block{"timeouts": timeoutsBlock(), "wait_for": waitForBlock()},
	}
}

func waitForBlock() schema.Block {
	required := func(description string) schema.Attribute {
		return schema.StringAttribute{Required: true, MarkdownDescription: description}
	}
	return schema.ListNestedBlock{
		MarkdownDescription: "Wait after a create or update until every `field` and `condition` holds.",
		Validators:          []validator.List{listvalidator.SizeAtMost(1)},
		NestedObject: schema.NestedBlockObject{Blocks: map[string]schema.Block{
			"field": schema.ListNestedBlock{MarkdownDescription: aboutField, NestedObject: schema.NestedBlockObject{Attributes: map[string]schema.Attribute{
				"key": required(aboutKey), "value": required(aboutValue), "value_type": choice(aboutValueType, "eq", "regex"),
			}}},
			"condition": schema.ListNestedBlock{MarkdownDescription: aboutCondition, NestedObject: schema.NestedBlockObject{Attributes: map[string]schema.Attribute{
				"type": required(aboutType), "status": required(aboutStatus),
			}}},
		}},
	}
}
