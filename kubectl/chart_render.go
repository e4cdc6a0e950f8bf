package kubectl

import (
	"context"
	"fmt"
	"slices"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/bundle"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/chart"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/chart/source"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/visit"
	"github.com/kubemux/terraform-provider-kubemux/internal/settings"
)

// This file is the part of a plan that decides whether to render, and as what.

// predecessorOf is the key of the attribute rendered, of the resource in state that has a release.
// The create half of a replacement gets no state, and not every generated value can be found again in the cluster.
func predecessorOf(release chart.Release) settings.Key[string] {
	return settings.Key[string](release.ID())
}

// openLast returns what is known of the release from before.
func (p *chartPlanner) openLast(ctx context.Context) (*lastRender, error) {
	switch {
	case p.state.imported():
		return p.openImported(ctx)
	case !p.creating:
		return openRendered(p.state.Rendered.ValueString())
	}
	last, err := openRendered(predecessorOf(p.plan.release()).Find(p.call.Shared))
	if err != nil || last.Format > 0 || !p.seesCluster(ctx) || p.plan.Name.IsUnknown() {
		return last, err
	}
	return last, p.refuseHelms(ctx)
}

// documents returns the spec to plan. It renders unless the stored documents will do.
func (p *chartPlanner) documents(ctx context.Context, sameInputs bool, prior bundle.Spec) (bundle.Spec, error) {
	installs := p.creating || p.state.unfinished() || visit.PlaceOf(ctx).Elsewhere() || p.record.HasLostRelease(prior)
	// After a failed apply, the cause may have been something that the chart looks up.
	// And a chart that looks up its own Secret wants a password that was rotated there to stay.
	if sameInputs && !installs && p.state.complete() && p.last.isWhole() && !slices.ContainsFunc(p.last.LookedUp, p.hasDrifted) {
		return p.plan.storedSpec(ctx, p.last), nil
	}
	opened, err := p.open(ctx)
	if err != nil {
		return bundle.Spec{}, err
	}
	request := p.request(ctx, opened)
	switch {
	case p.last.installed != nil:
		request.Release.Revision = p.last.installed.RevisionFor(opened, request.Values)
	case installs:
		request.Release.Revision = 1
	case sameInputs:
		request.Release.Revision = max(p.last.Revision, 1)
	default:
		request.Release.Revision = max(p.last.Revision, 1) + 1
	}
	err = p.render(ctx, request)
	if err == nil && p.last.installed != nil {
		err = p.takeOver(ctx)
	}
	if err != nil {
		return bundle.Spec{}, err
	}
	return p.plan.freshSpec(ctx, p.rendering), nil
}

func (p *chartPlanner) hasDrifted(id string) bool {
	ref, _ := object.ParseID(id) // It was written by Ref.ID.
	return p.record.HasDrifted(ref)
}

// isInOrder is false after a failed apply, when state may have other documents than were applied.
func (p *chartPlanner) isInOrder(ref object.Ref) bool {
	return (p.state.complete() || p.state.imported()) && p.record.Holds(ref) && !p.record.HasDrifted(ref)
}

func (p *chartPlanner) request(ctx context.Context, opened *source.Chart) chart.Request {
	documents, _ := p.last.documents() // Without them, the cluster is asked.
	regenerate := p.plan.Regenerate.ValueString()
	return chart.Request{
		Chart:     opened,
		Release:   p.plan.release(),
		Values:    p.config.values(),
		SkipCRDs:  p.plan.SkipCRDs.ValueBool(),
		SkipHooks: p.plan.DisableHooks.ValueBool(),
		Past: chart.Past{
			Pins:      p.last.Pins,
			Documents: documents,
			FromHelm:  p.last.installed != nil,
			WriteOnly: p.last.WriteOnly,
			Holds:     p.record.Holds,
			InOrder:   p.isInOrder,
		},
		// A value that the configuration has from the start asks for nothing.
		Regenerate: p.last.Format > 0 && regenerate != "" && regenerate != p.last.Regenerate,
		WriteOnly:  p.writeOnlySource(),
		Ignored:    p.plan.settings(ctx).IgnoredIn,
	}
}

func (p *chartPlanner) writeOnlySource() chart.WriteOnlySource {
	switch {
	case p.last.installed != nil:
		return chart.Found
	case p.asksForWriteOnly():
		return chart.Given
	case p.creating:
		// The delete half of a replacement may have taken some away.
		return chart.Found
	}
	return chart.Applied
}

func (p *chartPlanner) render(ctx context.Context, request chart.Request) error {
	eng, err := p.call.Engine()
	if err != nil {
		return err
	}
	p.rendering, err = chart.Render(ctx, eng, request)
	if err != nil {
		return fmt.Errorf("%s (chart %s %s): %w", request.Release.ID(), request.Chart.Name, request.Chart.Version, err)
	}
	// These may be others when Terraform plans again, and so change other objects.
	if !p.creating && request.Regenerate {
		p.rendering.Unsettled = append(p.rendering.Unsettled, "the values that it generates")
	}
	if !p.creating && request.WriteOnly == chart.Given {
		p.rendering.Unsettled = append(p.rendering.Unsettled, "the values of set_wo")
	}
	return nil
}
