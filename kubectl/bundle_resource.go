package kubectl

import (
	"context"
	"errors"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/notice"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/track"
	"github.com/kubemux/terraform-provider-kubemux/internal/lifecycle"
	"github.com/kubemux/terraform-provider-kubemux/internal/settings"
	"github.com/kubemux/terraform-provider-kubemux/internal/tfvalue"
)

// bundleHandler is kubectl_manifests.
type bundleHandler struct{}

type bundleChange = lifecycle.Change[bundleModel]

func newBundleResource(backend lifecycle.Backend) resource.Resource {
	backend.Advice.Missing = "Or add its document to yaml_body."
	return lifecycle.Resource[bundleModel]{Backend: withBundleAdvice(backend), Name: bundleType, Handler: bundleHandler{}}
}

func (bundleHandler) Timeout(m bundleModel, operation string) types.String {
	return m.timeout(operation)
}

func (bundleHandler) Plan(ctx context.Context, call lifecycle.Call, change bundleChange) (lifecycle.Planned[bundleModel], error) {
	plan, state := change.Plan, stateOf(change)
	plan.fillNamespace(change.Config().Text, state.Text)
	p := plan.startPlan(call, bundleType, change.Config().Bundle, state.Bundle, change.State == nil)
	err := plan.survey(ctx, p, state)
	call.Bodies.SetRecord(p.record.Stored())
	return lifecycle.Planned[bundleModel]{Model: plan}, err
}

// survey leaves the plan as it is if nothing is to be done.
func (m *bundleModel) survey(ctx context.Context, p bundlePlan, state bundleModel) error {
	bodies := p.call.Bodies
	same := tfvalue.SameModel(*m, state) && !bodies.Repairable(tfvalue.Text(state.YAMLBody.ValueString()))
	if same && p.atRest(ctx) {
		return p.planNothing(ctx)
	}
	next, prior := m.spec(ctx, bodies), state.spec(ctx, bodies)
	if !p.settingsKnown(ctx) || !tfvalue.Known(ctx, m.YAMLBody, m.OverrideNamespace, m.DefaultNamespace, m.HonorAnnotations) {
		return p.planUnknown(ctx, next, prior)
	}
	found, err := p.survey(ctx, next, prior)
	if errors.Is(err, object.ErrNoBody) {
		return errors.Join(withoutBundle(ctx, same), p.planNothing(ctx))
	}
	if found.MayReplace {
		// The destroy of a tainted bundle gets only the private state of this plan.
		err = errors.Join(err, bodies.Carry(tfvalue.Text(m.YAMLBody.ValueString())))
	}
	if err != nil || same && p.isIdle(ctx, found) {
		return err
	}
	if lines := p.show(ctx, found); lines != nil {
		notice.Warn(ctx, "Changes to a bundle", strings.Join(lines, "\n")+"\n")
	}
	return nil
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

func (bundleHandler) Apply(ctx context.Context, call lifecycle.Call, change bundleChange) (*lifecycle.Result[bundleModel], error) {
	plan := change.Plan
	next := plan.spec(ctx, call.Bodies)
	next.Unstored = call.Shared.Storage() == settings.StorageHash
	if change.State != nil {
		err := plan.update(ctx, call, change.State.Bundle, next, change.State.spec(ctx, call.Bodies))
		return &lifecycle.Result[bundleModel]{Model: plan}, err
	}
	hasObjects, err := plan.create(ctx, call, next)
	if !hasObjects {
		return nil, err
	}
	return &lifecycle.Result[bundleModel]{Model: plan}, err
}

func (bundleHandler) Read(ctx context.Context, call lifecycle.Call, state bundleModel) (lifecycle.Result[bundleModel], error) {
	err := state.refresh(ctx, call, state.record(call.Bodies), state.refreshSpec(ctx, call.Bodies))
	return lifecycle.Result[bundleModel]{Model: state}, err
}

func (bundleHandler) PlanDelete(ctx context.Context, call lifecycle.Call, state bundleModel) error {
	return state.planDelete(ctx, call, bundleType, state.spec(ctx, call.Bodies))
}

func (bundleHandler) Delete(ctx context.Context, call lifecycle.Call, state bundleModel) error {
	return state.destroy(ctx, call, state.spec(ctx, call.Bodies))
}
