package kubectl

import (
	"context"
	"errors"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubemux/terraform-provider-kubemux/internal/explain"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/bundle"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/yaml"
	"github.com/kubemux/terraform-provider-kubemux/internal/tfvalue"
)

type ruleModel struct {
	APIVersion         types.String `tfsdk:"api_version"`
	Kind               types.String `tfsdk:"kind"`
	Namespace          types.String `tfsdk:"namespace"`
	Name               types.String `tfsdk:"name"`
	LabelSelector      types.String `tfsdk:"label_selector"`
	Patch              types.String `tfsdk:"patch"`
	IgnoreFields       types.List   `tfsdk:"ignore_fields"`
	SensitiveFields    types.List   `tfsdk:"sensitive_fields"`
	ForceConflicts     types.Bool   `tfsdk:"force_conflicts"`
	WaitForRollout     types.Bool   `tfsdk:"wait_for_rollout"`
	ReplaceOnImmutable types.Bool   `tfsdk:"replace_on_immutable"`
	ApplyOnly          types.Bool   `tfsdk:"apply_only"`
}

func ruleBlock() schema.Block {
	// An empty selector is refused: from a variable left blank, it would select every object.
	selector := func(description string) schema.Attribute {
		return schema.StringAttribute{Optional: true, Validators: []validator.String{stringvalidator.LengthAtLeast(1)}, MarkdownDescription: description}
	}
	setting := func(name string) schema.Attribute {
		return schema.BoolAttribute{Optional: true, MarkdownDescription: "Takes the place of the bundle's `" + name + "` for these objects."}
	}
	return schema.ListNestedBlock{
		MarkdownDescription: "Patches some of the objects, or gives them their own settings. An unset selector matches all. " +
			"Later rules win, and lists add up. A rule that matches nothing is a warning.",
		NestedObject: schema.NestedBlockObject{Attributes: map[string]schema.Attribute{
			"api_version":    selector("Selects by `apiVersion`, such as `apps/v1`."),
			"kind":           selector("Selects by kind."),
			"namespace":      selector("Selects by the namespace that the document has, or is given by the resource."),
			"name":           selector("Selects by name."),
			"label_selector": selector("Selects by the document's labels before any patch, such as `app=web,tier!=cache`."),
			"patch": schema.StringAttribute{
				Optional: true, Sensitive: true,
				MarkdownDescription: "YAML to merge into each document before it is applied: a strategic merge patch for a built-in kind, " +
					"and a JSON merge patch for any other. A `null` removes a field. State holds it as written.",
			},
			"ignore_fields":        paths("Adds to the bundle's `ignore_fields` for these objects."),
			"sensitive_fields":     paths("Adds to the bundle's `sensitive_fields` for these objects."),
			"force_conflicts":      setting("force_conflicts"),
			"wait_for_rollout":     setting("wait_for_rollout"),
			"replace_on_immutable": setting("replace_on_immutable"),
			"apply_only":           setting("apply_only"),
		}},
	}
}

// rules describes the rule blocks to package bundle. It returns none while one is unknown as a whole.
func (m Bundle) rules(ctx context.Context) (bundle.Rules, error) {
	var blocks []ruleModel
	if len(m.Rules.Elements()) > 0 {
		_ = m.Rules.ElementsAs(ctx, &blocks, false) // A plan with an unknown rule stops short of using them.
	}
	size := 0
	for _, block := range blocks {
		size += len(block.Patch.ValueString())
	}
	if size > object.MaxPatches {
		return bundle.Rules{}, explain.Problemf("Invalid rule", "The patches of this bundle's rules are %s together, and the limit is %s. "+
			"Put large values into the documents themselves", object.Mebibytes(size), object.Mebibytes(object.MaxPatches))
	}
	// The patches share one limit on what their aliases expand to.
	var patches yaml.Body
	rules := make([]bundle.Rule, len(blocks))
	for i, block := range blocks {
		rule, err := block.rule(&patches)
		if err != nil {
			return bundle.Rules{}, explain.Problemf("Invalid rule", "In rule %d, %v", i+1, err)
		}
		rules[i] = rule
	}
	return bundle.NewRules(rules), nil
}

func (m ruleModel) rule(patches *yaml.Body) (bundle.Rule, error) {
	rule := bundle.Rule{
		Selector: bundle.Selector{
			APIVersion: m.APIVersion.ValueString(),
			Kind:       m.Kind.ValueString(),
			Namespace:  m.Namespace.ValueString(),
			Name:       m.Name.ValueString(),
		},
		Ignore:             tfvalue.Patterns(m.IgnoreFields),
		Sensitive:          tfvalue.Patterns(m.SensitiveFields),
		Force:              m.ForceConflicts.ValueBoolPointer(),
		WaitUntilReady:     m.WaitForRollout.ValueBoolPointer(),
		ReplaceOnImmutable: m.ReplaceOnImmutable.ValueBoolPointer(),
		ApplyOnly:          m.ApplyOnly.ValueBoolPointer(),
	}
	var err error
	if !m.LabelSelector.IsNull() {
		rule.Selector.Labels, err = labels.Parse(m.LabelSelector.ValueString())
	}
	if err != nil {
		return rule, fmt.Errorf("label_selector: %w. Write it as for kubectl --selector", err)
	}
	rule.Patch, err = parsePatch(patches, m.Patch.ValueString())
	if err != nil {
		return rule, fmt.Errorf("patch: %w", err)
	}
	return rule, nil
}

// parsePatch returns nil for a text that holds nothing.
func parsePatch(patches *yaml.Body, text string) (object.Object, error) {
	documents, err := patches.Split(text)
	if err != nil || len(documents) == 0 {
		return nil, err
	}
	if len(documents) > 1 {
		return nil, errors.New("it holds several documents. Give each its own rule")
	}
	parsed, err := documents[0].ParseMapping()
	if errors.Is(err, yaml.ErrEmpty) {
		return nil, nil
	}
	return parsed.Object, err
}
