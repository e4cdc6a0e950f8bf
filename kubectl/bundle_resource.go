package kubectl

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/bundle"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/notice"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/track"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/visit"
	"github.com/kubemux/terraform-provider-kubemux/internal/lifecycle"
	"github.com/kubemux/terraform-provider-kubemux/internal/overlap"
	"github.com/kubemux/terraform-provider-kubemux/internal/settings"
	"github.com/kubemux/terraform-provider-kubemux/internal/tfvalue"
)

// bundleHandler is kubectl_manifests. It translates for package bundle, which has the rules.
type bundleHandler struct{}

type bundleChange = lifecycle.Change[bundleModel]

func newBundleResource(backend lifecycle.Backend) resource.Resource {
	backend.Advice.Immutable = "Undo the change, or set replace_on_immutable, in a rule for this object alone. " +
		"Where that does not apply, as to an object that holds data, that helm.sh/resource-policy keeps or that another resource holds, " +
		"give the object a new name."
	backend.Advice.Missing = "Or add its document to yaml_body."
	return lifecycle.Resource[bundleModel]{Backend: backend, Name: bundleType, Handler: bundleHandler{}}
}

func (bundleHandler) Timeout(m bundleModel, operation string) types.String {
	return m.timeout(operation)
}

func (h bundleHandler) Plan(ctx context.Context, call lifecycle.Call, change bundleChange) (lifecycle.Planned[bundleModel], error) {
	plan := change.Plan
	state := *cmp.Or(change.State, &bundleModel{})
	plan.fillUnset(change.Config().Arguments, state.Arguments)
	plan.ID = state.ID
	plan.Status = state.Status
	plan.Inventory = state.Inventory
	plan.FinishedJobs = state.FinishedJobs
	plan.Changes = state.Changes
	plan.Drift = state.Drift
	if change.State == nil {
		plan.ID = unknown
	}
	record := state.record(call.Bodies)
	record.StartPlan(change.State == nil)
	plan, err := h.survey(ctx, call, record, plan, state)
	call.Bodies.SetRecord(record.Stored())
	return lifecycle.Planned[bundleModel]{Model: plan}, err
}

// survey returns the plan as it is if nothing is to be done, and else with its changes.
func (bundleHandler) survey(ctx context.Context, call lifecycle.Call, record *bundle.Record, plan, state bundleModel) (bundleModel, error) {
	same := tfvalue.SameModel(plan, state) && !call.Bodies.Repairable(tfvalue.Text(state.YAMLBody.ValueString()))
	complete := state.Status.ValueString() == statusComplete
	place := visit.PlaceOf(ctx)
	if same && complete && record.AtRest() && place == visit.Same {
		return plan, call.Intend(ctx, state.intent(record.PlanNothing()))
	}
	next, prior := plan.spec(ctx, call.Bodies), state.spec(ctx, call.Bodies)
	known := tfvalue.Known(ctx, plan.YAMLBody, plan.OverrideNamespace, plan.FieldManager, plan.IgnoreFields, plan.SensitiveFields, plan.PublicFields, plan.ShowValues,
		plan.AlsoPrune, plan.ApplyOnly, plan.ReplaceOnImmutable, plan.HonorAnnotations, plan.RerunHooks, plan.Rules,
		plan.DefaultNamespace, plan.RestartOnChange, plan.MigrateStoredVersions)
	if !known {
		plan.FinishedJobs = unknown
		return plan.changing(unknown), call.Intend(ctx, state.unknownIntent(record, next, prior))
	}
	next.DryRun = call.Shared.DryRun()
	found, err := record.Plan(ctx, call, next, prior)
	if errors.Is(err, object.ErrNoBody) {
		return plan, errors.Join(withoutBundle(ctx, same), call.Intend(ctx, state.intent(record.PlanNothing())))
	}
	if err != nil {
		return plan, err
	}
	err = call.Intend(ctx, state.intent(found))
	if found.MayReplace {
		// The destroy of a tainted bundle gets only the private state of this plan.
		err = errors.Join(err, call.Bodies.Carry(tfvalue.Text(plan.YAMLBody.ValueString())))
	}
	lines := found.Lines()
	if len(lines) == 0 && same && complete && !record.Incomplete() && place != visit.Unknown {
		return plan, err
	}
	if found.HasJobs || !state.FinishedJobs.IsNull() {
		plan.FinishedJobs = unknown
	}
	switch {
	case len(lines) > 0:
	case place == visit.Unknown:
		// The plan at apply may find nothing to do, and then keeps the drift as it is.
		plan = plan.changing(unknown)
		plan.Drift = unknown
		return plan, err
	default:
		lines = []string{"Only the state changes. Nothing is written to the cluster."}
	}
	text := strings.Join(lines, "\n") + "\n"
	if found.Unstable || place == visit.Unknown {
		notice.Warn(ctx, "Changes to a bundle", text)
		return plan.changing(unknown), err
	}
	return plan.changing(types.StringValue(text)), err
}

// intent says what a plan does with the objects of the bundle that has this state.
func (m bundleModel) intent(found bundle.Plan) overlap.Intent {
	return overlap.Intent{
		Resource: overlap.Resource{Type: bundleType, Bundle: m.ID.ValueString()},
		Objects: map[overlap.Role][]object.Ref{
			overlap.Deletes:        found.Deletes,
			overlap.DeletesIfEmpty: found.DeletesIfEmpty,
			overlap.Shares:         found.Shares,
			overlap.Forgets:        found.Forgets,
			overlap.Holds:          found.Holds,
			overlap.Creates:        found.Adds,
		},
	}
}

// unknownIntent is intent for a body that is not known yet.
func (m bundleModel) unknownIntent(record *bundle.Record, next, prior bundle.Spec) overlap.Intent {
	intent := m.intent(record.PlanNothing())
	intent.Objects[overlap.MayDelete] = record.Prunable(next, prior)
	intent.Objects[overlap.MayCreate] = []object.Ref{{}}
	return intent
}

// changing returns the plan of an apply with the given planned_changes.
func (m bundleModel) changing(changes types.String) bundleModel {
	m.Status = types.StringValue(statusComplete)
	m.Inventory = unknown
	m.Changes = changes
	m.Drift = types.StringNull()
	return m
}

// withoutBundle plans for a configuration that is only a stub, as it is under ignore_changes with state_storage = "hash".
func withoutBundle(ctx context.Context, same bool) error {
	if !same {
		return track.ErrStub("The bundle")
	}
	notice.Warn(ctx, "There is no body to apply", "Objects of this bundle have changed, but state holds only the digest of its body, and "+
		"ignore_changes hides the configured one. Nothing is written to the cluster. Remove ignore_changes for one apply to bring them in line.")
	return nil
}

func (h bundleHandler) Apply(ctx context.Context, call lifecycle.Call, change bundleChange) (*lifecycle.Result[bundleModel], error) {
	if change.State == nil {
		return h.create(ctx, call, change.Plan)
	}
	plan, state := change.Plan, *change.State
	record := state.record(call.Bodies)
	next := plan.spec(ctx, call.Bodies)
	next.Unstored = call.Shared.Storage() == settings.StorageHash
	err := record.Apply(ctx, call, next, state.spec(ctx, call.Bodies))
	record.NoteRules(next)
	if err != nil && state.unfinished() {
		plan.Status = state.Status
	} else if err != nil {
		plan.Status = types.StringValue(statusPartlyUpdated)
	}
	return new(plan.result(call.Bodies, record)), err
}

func (bundleHandler) create(ctx context.Context, call lifecycle.Call, plan bundleModel) (*lifecycle.Result[bundleModel], error) {
	record := plan.record(call.Bodies)
	plan.ID = types.StringValue(strings.ToLower(rand.Text()))
	next := plan.spec(ctx, call.Bodies)
	next.Unstored = call.Shared.Storage() == settings.StorageHash
	err := record.Create(ctx, call, next)
	record.NoteRules(next)
	if len(record.Inventory()) == 0 {
		return nil, err
	}
	if err != nil {
		plan.Status = types.StringValue(statusPartlyCreated)
	}
	return new(plan.result(call.Bodies, record)), err
}

func (bundleHandler) Read(ctx context.Context, call lifecycle.Call, state bundleModel) (lifecycle.Result[bundleModel], error) {
	record := state.record(call.Bodies)
	if err := record.Refresh(ctx, call, state.refreshSpec(ctx, call.Bodies)); err != nil {
		return lifecycle.Result[bundleModel]{}, err
	}
	state.Drift = types.StringNull()
	if lines := record.Drift(); len(lines) > 0 {
		state.Drift = types.StringValue(strings.Join(lines, "\n") + "\n")
	}
	return state.result(call.Bodies, record), nil
}

func (bundleHandler) Delete(ctx context.Context, call lifecycle.Call, state bundleModel) error {
	spec := state.destroySpec(ctx, call)
	err := state.record(call.Bodies).Delete(ctx, call, spec)
	if err != nil {
		// A refusal may quote a masked value, which parsing hides.
		_, _ = spec.Documents()
	}
	return err
}
