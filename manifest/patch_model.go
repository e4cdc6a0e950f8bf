package manifest

import (
	"cmp"
	"context"
	"errors"
	"maps"

	"github.com/hashicorp/terraform-plugin-framework/types"
	kjson "k8s.io/apimachinery/pkg/util/json"

	"github.com/kubemux/terraform-provider-kubemux/internal/explain"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/fields"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/notice"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/patch"
	"github.com/kubemux/terraform-provider-kubemux/internal/tfvalue"
)

// managerInID starts the last part of a patch's id.
const managerInID = ",fieldManager="

type patchModel struct {
	APIVersion      types.String  `tfsdk:"api_version"`
	Kind            types.String  `tfsdk:"kind"`
	Name            types.String  `tfsdk:"name"`
	Namespace       types.String  `tfsdk:"namespace"`
	Patch           types.Dynamic `tfsdk:"patch"`
	PatchJSON       types.String  `tfsdk:"patch_json"`
	PatchType       types.String  `tfsdk:"patch_type"`
	FieldManager    types.String  `tfsdk:"field_manager"`
	ForceConflicts  types.Bool    `tfsdk:"force_conflicts"`
	IgnoreFields    types.List    `tfsdk:"ignore_fields"`
	SensitiveFields types.List    `tfsdk:"sensitive_fields"`
	PublicFields    types.List    `tfsdk:"public_fields"`
	DestroyBehavior types.String  `tfsdk:"destroy_behavior"`
	Timeouts        types.Object  `tfsdk:"timeouts"`
	Wait            types.Object  `tfsdk:"wait"`

	ID            types.String `tfsdk:"id"`
	Changes       types.String `tfsdk:"planned_changes"`
	ObjectExists  types.Bool   `tfsdk:"object_exists"`
	OwnedManifest types.String `tfsdk:"owned_manifest"`
	// UndoRecord is not in private state, which Terraform withholds from the destroy of a tainted resource.
	UndoRecord types.String `tfsdk:"undo_record"`
}

func (m patchModel) ref() object.Ref {
	return object.Ref{APIVersion: m.APIVersion.ValueString(), Kind: m.Kind.ValueString(), Namespace: m.Namespace.ValueString(), Name: m.Name.ValueString()}
}

func (m patchModel) targetKnown(ctx context.Context) bool {
	return tfvalue.Known(ctx, m.APIVersion, m.Kind, m.Namespace, m.Name)
}

func (m patchModel) patchKnown(ctx context.Context) bool {
	return m.targetKnown(ctx) && tfvalue.Known(ctx, m.Patch, m.PatchJSON, m.PatchType)
}

func (m patchModel) record() patch.Record { return patch.Decode(m.UndoRecord.ValueString()) }

// mask also hides what an earlier configuration did, since its values may be about to go.
func (m patchModel) mask(earlier *patchModel) fields.Mask {
	earlier = cmp.Or(earlier, &m)
	return fields.Mask{Sensitive: tfvalue.Patterns(m.SensitiveFields, earlier.SensitiveFields), Public: tfvalue.Patterns(m.PublicFields)}
}

// options returns the spec without the patch itself, which is all that a destroy needs.
func (m patchModel) options() patch.Spec {
	return patch.Spec{
		Target:   m.ref(),
		Manager:  m.FieldManager.ValueString(),
		Force:    m.ForceConflicts.ValueBool(),
		Ignore:   tfvalue.Patterns(m.IgnoreFields),
		Behavior: patch.Behavior(m.DestroyBehavior.ValueString()),
	}
}

// spec needs a patch that is known.
func (m patchModel) spec(ctx context.Context) (patch.Spec, error) {
	spec := m.options()
	spec.Type = patch.ServerSide
	if !m.PatchJSON.IsNull() {
		spec.Type = patch.Type(m.PatchType.ValueString())
	}
	document, err := m.document(ctx)
	if err != nil {
		return spec, explain.Problemf("Invalid patch", "%s: %s", spec.Target, err)
	}
	spec.Document = document
	if mapping, isMap := document.(map[string]any); isMap {
		named := object.Outline(spec.Target)
		notice.HideIn(ctx, named, nil)
		maps.Copy(named, mapping)
		m.mask(nil).Hide(ctx, named)
	}
	err = spec.Check()
	if err != nil {
		return spec, explain.Problemf("Invalid patch", "%s: %s", spec.Target, err)
	}
	return spec, nil
}

func (m patchModel) document(ctx context.Context) (any, error) {
	if !m.PatchJSON.IsNull() {
		var document any
		err := kjson.Unmarshal([]byte(m.PatchJSON.ValueString()), &document)
		if err != nil {
			// The parser's error quotes the text.
			return nil, errors.New("patch_json is not JSON. Write it with jsonencode()")
		}
		return document, nil
	}
	value, err := tfvalue.FromFramework(ctx, m.Patch)
	if err != nil {
		return nil, err
	}
	document := value.Free()
	// As in a manifest, false may stand for "false" in an annotation.
	if compiled, ok := compiledTyping(m.ref()); ok {
		return coerce(document, compiled.shape), nil
	}
	if fields, _ := document.(map[string]any); fields["metadata"] != nil {
		fields["metadata"] = coerce(fields["metadata"], metadataShape)
	}
	return document, nil
}

// observed fills in what is known of the target, which may be nil.
func (m patchModel) observed(live object.Object, record patch.Record) patchModel {
	record.Drifted = !record.Holds(live, m.options().Ignore)
	record.DriftedAt = record.Drift(live, m.options().Ignore)
	m.UndoRecord = types.StringValue(record.Encode())
	m.ObjectExists = types.BoolValue(live != nil)
	m.OwnedManifest = types.StringNull()
	if live == nil {
		return m
	}
	m.OwnedManifest = types.StringValue(tfvalue.Normalise(string(object.JSON(record.Owned(live)))))
	if m.ID.ValueString() == "" {
		ref := m.ref()
		ref.Namespace = live.Ref().Namespace
		m.ID = types.StringValue(ref.ID() + managerInID + m.FieldManager.ValueString())
	}
	return m
}
