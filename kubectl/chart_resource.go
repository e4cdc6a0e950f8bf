package kubectl

import (
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/kubemux/terraform-provider-kubemux/internal/explain"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/builtin"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/bundle"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/cluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/engine"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/internal/lifecycle"
	"github.com/kubemux/terraform-provider-kubemux/internal/settings"
)

// chartHandler is kubectl_chart: a Bundle whose documents package chart renders.
type chartHandler struct{}

type chartChange = lifecycle.Change[chartModel]

type chartResource struct{ lifecycle.Resource[chartModel] }

func newChartResource(backend lifecycle.Backend) resource.Resource {
	backend.Advice.Missing = "For the release's own namespace, set create_namespace = true."
	return chartResource{lifecycle.Resource[chartModel]{Backend: withBundleAdvice(backend), Name: chartType, Handler: chartHandler{}}}
}

func (chartHandler) Timeout(m chartModel, operation string) types.String { return m.timeout(operation) }

func (chartHandler) Read(ctx context.Context, call lifecycle.Call, state chartModel) (lifecycle.Result[chartModel], error) {
	if state.imported() {
		return readInstalled(ctx, call, state)
	}
	last, err := openRendered(state.Rendered.ValueString())
	if err == nil {
		err = state.refresh(ctx, call, state.record(call.Bodies), state.refreshSpec(ctx, last))
		state.Drift = withoutLabels(state.Drift, last.Labels)
	}
	return lifecycle.Result[chartModel]{Model: state}, err
}

// Apply takes up what Terraform has had planned just before, in this same process.
func (chartHandler) Apply(ctx context.Context, call lifecycle.Call, change chartChange) (*lifecycle.Result[chartModel], error) {
	var private chartPrivate
	call.Bodies.Record(&private)
	planned := private.Planned.Find(call.Shared)
	if planned == nil {
		return nil, explain.Problemf("The chart was not planned", "Terraform has not planned %s again before this apply. Nothing was changed. Plan and apply again", change.Plan.release().ID())
	}
	if planned.refusal != nil {
		return nil, planned.refusal
	}
	plan := change.Plan
	next, err := plan.takeUp(ctx, call, planned)
	if err == nil && plan.CreateNamespace.ValueBool() {
		err = createNamespace(ctx, call, plan.Namespace.ValueString(), next)
	}
	if err != nil {
		return nil, err
	}
	if change.State != nil {
		err = plan.update(ctx, call, change.State.Bundle, next, change.State.storedSpec(ctx, planned.last))
		return &lifecycle.Result[chartModel]{Model: plan}, err
	}
	hasObjects, err := plan.create(ctx, call, next)
	if !hasObjects {
		return nil, err
	}
	return &lifecycle.Result[chartModel]{Model: plan}, err
}

// takeUp fills in what a plan has rendered, and returns the spec to apply.
func (m *chartModel) takeUp(ctx context.Context, call lifecycle.Call, planned *plannedChart) (bundle.Spec, error) {
	if planned.rendering == nil {
		return m.storedSpec(ctx, planned.last), nil
	}
	var err error
	m.Notes = types.StringValue(planned.rendering.Notes)
	m.Rendered, err = m.renderedBy(planned, call.Shared.Storage())
	next := m.freshSpec(ctx, planned.rendering)
	next.Unstored = call.Shared.Storage() == settings.StorageHash || planned.rendering.WriteOnly != ""
	return next, err
}

// createNamespace makes no member of it. As with Helm it outlasts the release, since others may have come to use it.
func createNamespace(ctx context.Context, call lifecycle.Call, name string, next bundle.Spec) error {
	ref := object.Ref{APIVersion: "v1", Kind: "Namespace", Name: name}
	all, err := next.Documents()
	if _, isInChart := all[builtin.Key(ref)]; err != nil || isInChart {
		return err
	}
	eng, err := call.Engine()
	if err != nil {
		return err
	}
	live, err := eng.Metadata(ctx, ref)
	// A user who may write in a namespace need not be allowed to read it. If it is missing, the first write says so.
	if live != nil && !live.Terminating() || cluster.IsForbidden(err) {
		return nil
	}
	if err != nil {
		return err
	}
	namespace := object.Outline(ref)
	// Helm gives it this label, and network policies select by it.
	namespace.Set(name, "metadata", "labels", "name")
	_, err = eng.Create(ctx, namespace)
	if errors.Is(err, engine.ErrExists) {
		// Another chart has been quicker.
		return nil
	}
	return err
}

func (chartHandler) PlanDelete(ctx context.Context, call lifecycle.Call, state chartModel) error {
	stored, err := state.destroySpec(ctx)
	if err != nil {
		return err
	}
	return state.planDelete(ctx, call, chartType, stored)
}

func (chartHandler) Delete(ctx context.Context, call lifecycle.Call, state chartModel) error {
	stored, err := state.destroySpec(ctx)
	if err != nil {
		return err
	}
	return state.destroy(ctx, call, stored)
}
