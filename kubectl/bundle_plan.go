package kubectl

import (
	"context"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/bundle"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/visit"
	"github.com/kubemux/terraform-provider-kubemux/internal/lifecycle"
	"github.com/kubemux/terraform-provider-kubemux/internal/overlap"
	"github.com/kubemux/terraform-provider-kubemux/internal/tfvalue"
)

// bundlePlan is the plan of a create or an update of a Bundle. It starts as one of no change.
type bundlePlan struct {
	call     lifecycle.Call
	typeName string
	// planned is filled in.
	planned *Bundle
	state   Bundle
	record  *bundle.Record
}

func (m *Bundle) startPlan(call lifecycle.Call, typeName string, config, state Bundle, creating bool) bundlePlan {
	m.fillUnset(config.Arguments, state.Arguments)
	m.ID = state.ID
	m.Status = state.Status
	m.Inventory = state.Inventory
	m.FinishedJobs = state.FinishedJobs
	m.Changes = state.Changes
	m.Drift = state.Drift
	if creating {
		m.ID = unknown
	}
	record := state.record(call.Bodies)
	record.StartPlan(creating)
	return bundlePlan{call: call, typeName: typeName, planned: m, state: state, record: record}
}

// atRest reports whether only a change of the configuration could call for an apply.
func (p bundlePlan) atRest(ctx context.Context) bool {
	return p.state.complete() && p.record.AtRest() && visit.PlaceOf(ctx) == visit.Same
}

// settingsKnown covers those that a survey depends on.
func (p bundlePlan) settingsKnown(ctx context.Context) bool {
	m := p.planned
	return m.masksKnown(ctx) && tfvalue.Known(ctx, m.FieldManager, m.IgnoreFields, m.AlsoPrune, m.ApplyOnly,
		m.ReplaceOnImmutable, m.RerunHooks, m.Rules, m.RestartOnChange, m.MigrateStoredVersions)
}

func (p bundlePlan) planNothing(ctx context.Context) error {
	return p.call.Intend(ctx, p.state.intent(p.typeName, p.record.PlanNothing()))
}

// planUnknown is for documents that are not known yet.
func (p bundlePlan) planUnknown(ctx context.Context, next, prior bundle.Spec) error {
	p.change(unknown)
	p.planned.FinishedJobs = unknown
	intent := p.state.intent(p.typeName, p.record.PlanNothing())
	intent.Objects[overlap.MayDelete] = p.record.Prunable(next, prior)
	intent.Objects[overlap.MayCreate] = []object.Ref{{}}
	return p.call.Intend(ctx, intent)
}

// survey finds what an apply would do.
func (p bundlePlan) survey(ctx context.Context, next, prior bundle.Spec) (bundle.Plan, error) {
	next.DryRun = p.call.Shared.DryRun()
	found, err := p.record.Plan(ctx, p.call, next, prior)
	if err != nil {
		return found, err
	}
	return found, p.call.Intend(ctx, p.state.intent(p.typeName, found))
}

// isIdle reports whether a survey has found nothing that would call for an apply of the same configuration.
func (p bundlePlan) isIdle(ctx context.Context, found bundle.Plan) bool {
	return len(found.Entries) == 0 && p.state.complete() && !p.record.Incomplete() && visit.PlaceOf(ctx) != visit.Unknown
}

// show plans an apply. It returns the lines that may read otherwise when Terraform plans again, for a warning to hold.
func (p bundlePlan) show(ctx context.Context, found bundle.Plan) (unplanned []string) {
	if found.HasJobs || !p.state.FinishedJobs.IsNull() {
		p.planned.FinishedJobs = unknown
	}
	isUnknown := visit.PlaceOf(ctx) == visit.Unknown
	lines := found.Lines()
	switch {
	case len(lines) > 0:
	case isUnknown:
		// The plan at apply may find nothing to do, and then keeps the drift as it is.
		p.change(unknown)
		p.planned.Drift = unknown
		return nil
	default:
		lines = []string{"Only the state changes. Nothing is written to the cluster."}
	}
	if found.Unstable || isUnknown {
		p.change(unknown)
		return lines
	}
	p.change(types.StringValue(strings.Join(lines, "\n") + "\n"))
	return nil
}

// change plans an apply with the given planned_changes.
func (p bundlePlan) change(changes types.String) {
	p.planned.Status = types.StringValue(statusComplete)
	p.planned.Inventory = unknown
	p.planned.Changes = changes
	p.planned.Drift = types.StringNull()
}

// intent says what a plan does with the objects of the bundle that has this state.
func (m Bundle) intent(typeName string, found bundle.Plan) overlap.Intent {
	return overlap.Intent{
		Resource: overlap.Resource{Type: typeName, Bundle: m.ID.ValueString()},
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
