package kubectl

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/bundle"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/track"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/visit"
	"github.com/kubemux/terraform-provider-kubemux/internal/lifecycle"
	"github.com/kubemux/terraform-provider-kubemux/internal/packing"
	"github.com/kubemux/terraform-provider-kubemux/internal/tfvalue"
)

var unknown = types.StringUnknown()

// draft returns the plan with its unset arguments decided, and with the write-only body.
func draft(ctx context.Context, change manifestChange) (manifestModel, error) {
	plan := change.Plan
	config := change.Config()
	state := cmp.Or(change.State, &manifestModel{})
	plan.fillUnset(config.Arguments, state.Arguments)
	plan.fillNamespace(config.Text, state.Text)
	plan.MaskPaths = unsetList(config.MaskPaths, state.MaskPaths)
	plan.WriteOnly = config.WriteOnly
	_, err := waitChecks(ctx, plan.WaitFor)
	return plan, err
}

func (manifestFrontEnd) PlanCreate(ctx context.Context, r lifecycle.Request, change manifestChange) (manifestModel, error) {
	plan, err := draft(ctx, change)
	if err != nil {
		return plan, err
	}
	plan.ID = unknown
	plan.LastChange = types.StringNull()
	plan.Results = Results{Drift: types.StringValue(""), UID: unknown, LiveUID: unknown, Applied: unknown, LiveApplied: unknown}
	err = plan.describe(ctx, r.Bodies)
	plan.WriteOnly = types.StringNull()
	if slices.Contains(bundle.HoldsOthers, plan.Kind.ValueString()) {
		// If this is half of a rename, the other half must not take the object's contents with it.
		bundle.Want(r, plan.ref())
	}
	return plan, err
}

func (m manifestModel) bodyKnown() bool {
	return !m.YAMLBody.IsUnknown() && !m.WriteOnly.IsUnknown() && !m.OverrideNamespace.IsUnknown()
}

// describe fills in what the body says of itself.
func (m *manifestModel) describe(ctx context.Context, bodies *packing.Exchange, moved ...string) error {
	if !m.bodyKnown() {
		for _, attribute := range []*types.String{&m.APIVersion, &m.Kind, &m.Namespace, &m.Name, &m.Parsed} {
			*attribute = unknown
		}
		return nil
	}
	parsed, err := m.parse(ctx, bodies)
	if errors.Is(err, object.ErrNoBody) {
		stub, _ := parseManifest(m.YAMLBody.ValueString())
		return track.ErrStub(stub.Object.Ref().String())
	}
	if err != nil {
		return err
	}
	if err := track.CheckBody(parsed.Object); err != nil {
		return err
	}
	m.setRef(parsed.Object.Ref())
	parsed.Warn(ctx, "yaml_body")
	track.WarnOfUnknownFields(ctx, parsed.Object)
	m.Parsed, err = m.render(parsed.Object, moved...)
	if !m.masksKnown(ctx) {
		m.Parsed = unknown
	}
	return err
}

// sameText reports whether the body and its namespace are written as in state.
func (m manifestModel) sameText(state manifestModel) bool {
	return m.YAMLBody.Equal(state.YAMLBody) && m.OverrideNamespace.Equal(state.OverrideNamespace)
}

// describedBy reports whether the state's results hold for this model too, so that its body need not be parsed.
func (m manifestModel) describedBy(state manifestModel, adopted bool) bool {
	sameBody := m.bodyKnown() && m.sameText(state)
	if m.large() {
		// Only its identity is rendered. Under ignore_changes it may be a stub that says no more.
		return sameBody
	}
	sameMask := m.SensitiveFields.Equal(state.SensitiveFields) && m.PublicFields.Equal(state.PublicFields) && m.ShowValues.Equal(state.ShowValues)
	return sameBody && !m.confidential() && !adopted && sameMask
}

func (f manifestFrontEnd) Propose(ctx context.Context, r lifecycle.Request, change manifestChange) (manifestModel, track.Proposal, error) {
	state := *change.State
	plan, err := draft(ctx, change)
	if err != nil {
		return plan, track.Proposal{}, err
	}
	plan.takeResults(state)
	if !plan.describedBy(state, r.Record.Adopted()) {
		moved := r.Record.MovedBy(f.Body(ctx, r, state), f.Body(ctx, r, plan))
		if err := plan.describe(ctx, r.Bodies, moved...); err != nil {
			return plan, track.Proposal{}, err
		}
	}
	if !plan.bodyKnown() {
		return plan, track.Proposal{Unknown: true, ForceNew: plan.ForceNew.ValueBool() && f.mayBeEdited(ctx, r, plan, state)}, nil
	}
	proposal := f.proposal(ctx, r, plan, state)
	proposal.IgnoreDrift = ignoresDrift(change)
	return plan, proposal, nil
}

// ignoresDrift reports whether ignore_changes names yaml_incluster, by which the other kubectl providers
// plan a repair. Nobody can set that attribute, but Terraform copies an ignored one from state into the configuration.
func ignoresDrift(change manifestChange) bool { return !change.Config().Applied.IsNull() }

// mayBeEdited reports whether the text of the body is unknown or new. An unknown override_namespace is neither.
func (f manifestFrontEnd) mayBeEdited(ctx context.Context, r lifecycle.Request, plan, state manifestModel) bool {
	if plan.YAMLBody.IsUnknown() || plan.WriteOnly.IsUnknown() {
		return true
	}
	p := f.proposal(ctx, r, plan, state)
	return p.Old.Digest != p.New.Digest
}

// proposal is for a body that is known.
func (f manifestFrontEnd) proposal(ctx context.Context, r lifecycle.Request, plan, state manifestModel) track.Proposal {
	p := track.Proposal{
		Old:          f.Body(ctx, r, state),
		New:          f.Body(ctx, r, plan),
		Reapply:      state.recreated() || !plan.sameArguments(state),
		Restore:      !plan.sameText(state) || r.Bodies.Repairable(tfvalue.Text(state.YAMLBody.ValueString())),
		ForceNew:     plan.ForceNew.ValueBool(),
		NeverReplace: plan.ApplyOnly.ValueBool(),

		ReplaceOnImmutable: plan.ReplaceOnImmutable.ValueBool(),
	}
	p.New.Mask = plan.mask(state)
	if plan.confidential() == state.confidential() {
		return p
	}
	// Moving a body between yaml_body and yaml_body_wo is no edit, but the record must be written anew.
	p.Reapply = true
	p.New.Confidential = true
	if plan.confidential() {
		p.New.Digest = digestOf(plan.WriteOnly.ValueString())
	} else {
		p.New.Digest = r.Record.Salted(p.New.Digest)
	}
	return p
}

// PlanUpdate makes unknown what the apply will change, and nothing else.
func (manifestFrontEnd) PlanUpdate(ctx context.Context, r lifecycle.Request, change manifestChange, verdict track.Verdict) (manifestModel, error) {
	plan, state := change.Plan, *change.State
	plan.WriteOnly = types.StringNull()
	switch verdict.Action {
	case track.Keep:
		plan.Results = state.Results
		return plan, nil
	case track.Replace:
		plan.UID = unknown
		plan.LastChange = types.StringNull()
		return plan, nil
	case track.Update:
		plan.Drift = types.StringValue("")
		plan.LiveApplied = unknown
		if !ignoresDrift(change) {
			// Terraform holds an ignored attribute to its prior value.
			plan.Applied = unknown
		}
		if state.recreated() || visit.PlaceOf(ctx) != visit.Same {
			plan.UID, plan.LiveUID = unknown, unknown
		}
	case track.Store:
	}
	plan.LastChange = lifecycle.LastChange(verdict, state.LastChange)
	if !plan.masksKnown(ctx) || !tfvalue.Known(ctx, plan.MaskPaths, plan.IgnoreFields) {
		plan.LastChange = unknown
	}
	mayBeKept := verdict.Summary == "" && visit.PlaceOf(ctx) == visit.Unknown
	if mayBeKept || !plan.masksKnown(ctx) || !tfvalue.Known(ctx, plan.MaskPaths) {
		// The plan that is made at apply decides whether these are kept.
		plan.Parsed, plan.Drift = unknown, unknown
	} else {
		plan.keepUnmaskedResults(state, r.Record)
	}
	// The object is the same one, so its namespace is no reason for another id.
	if plan.ref().Scoped(false) != state.ref().Scoped(false) {
		plan.ID = unknown
	}
	return plan, nil
}

// Outgoing also waits for the masks, since a refusal may quote a value.
func (manifestFrontEnd) Outgoing(ctx context.Context, r lifecycle.Request, change manifestChange) (object.Object, error) {
	plan := change.Plan
	plan.WriteOnly = change.Config().WriteOnly
	if !plan.bodyKnown() || !tfvalue.Known(ctx, plan.SensitiveFields, plan.MaskPaths, plan.IgnoreFields, plan.FieldManager) {
		return nil, nil
	}
	parsed, err := plan.parse(ctx, r.Bodies)
	return parsed.Object, err
}

// recreated reports whether another object has taken the name since the last apply.
func (m manifestModel) recreated() bool { return !m.UID.Equal(m.LiveUID) }

func (m *manifestModel) takeResults(state manifestModel) {
	m.Results = state.Results
	m.ID = state.ID
	m.LastChange = state.LastChange
}

// sameArguments compares all arguments but the body and its namespace. Another namespace names another object, or means nothing.
func (m manifestModel) sameArguments(state manifestModel) bool {
	m.takeResults(state)
	m.YAMLBody = state.YAMLBody
	m.WriteOnly = state.WriteOnly
	m.OverrideNamespace = state.OverrideNamespace
	return tfvalue.SameModel(m, state)
}
