package kubectl

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/kubemux/terraform-provider-kubemux/internal/explain"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/bundle"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/chart"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/chart/source"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/notice"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/visit"
	"github.com/kubemux/terraform-provider-kubemux/internal/lifecycle"
	"github.com/kubemux/terraform-provider-kubemux/internal/settings"
	"github.com/kubemux/terraform-provider-kubemux/internal/tfvalue"
)

// plannedChart goes from a plan to its apply within the provider, since it may hold write-only values.
// Terraform plans each change again just before it applies it.
type plannedChart struct {
	// last is what state has. For a create it is that of the resource which is being replaced, if any.
	last *lastRender
	// rendering is nil where the stored documents are applied again.
	rendering *chart.Rendering
	// refusal is the error of a chart that still lacks what it looks for.
	refusal error
}

// chartPrivate is the private state of a plan.
type chartPrivate struct {
	bundle.Stored
	Planned settings.Key[*plannedChart] `json:"planned,omitempty"`
}

// chartPlanner is one plan of a create or an update.
type chartPlanner struct {
	bundlePlan
	plannedChart
	// plan is filled in.
	plan          *chartModel
	config, state chartModel
	creating      bool
}

func (chartHandler) Plan(ctx context.Context, call lifecycle.Call, change chartChange) (lifecycle.Planned[chartModel], error) {
	plan := change.Plan
	p := &chartPlanner{plan: &plan, config: change.Config(), state: stateOf(change), creating: change.State == nil}
	p.bundlePlan = plan.startPlan(call, chartType, p.config.Bundle, p.state.Bundle, p.creating)
	p.startFromState()
	replace, err := p.replacing(ctx)
	if err != nil || len(replace) > 0 {
		return lifecycle.Planned[chartModel]{Model: plan, Replace: replace}, err
	}
	isChange, err := p.run(ctx)
	private := chartPrivate{Stored: p.record.Stored()}
	if isChange {
		private.Planned = settings.Key[*plannedChart](rand.Text())
		private.Planned.Keep(call.Shared, &p.plannedChart)
	}
	call.Bodies.SetRecord(private)
	return lifecycle.Planned[chartModel]{Model: plan}, err
}

func (p *chartPlanner) startFromState() {
	plan, state := p.plan, p.state
	if p.config.Namespace.IsNull() {
		plan.Namespace = types.StringValue(cmp.Or(p.defaultNamespace(), "default"))
	}
	if p.config.Version.IsNull() {
		plan.Version = state.Version
	}
	plan.ChartVersion = state.ChartVersion
	plan.AppVersion = state.AppVersion
	plan.ChartDigest = state.ChartDigest
	plan.Notes = state.Notes
	plan.Rendered = state.Rendered
}

// defaultNamespace keeps that of state: a variable that is missing from one run must not replace the release.
func (p *chartPlanner) defaultNamespace() string {
	return cmp.Or(p.state.Namespace.ValueString(), os.Getenv("HELM_NAMESPACE"))
}

// replacing returns the arguments that make it another release.
func (p *chartPlanner) replacing(ctx context.Context) (path.Paths, error) {
	isKnown := tfvalue.Known(ctx, p.plan.Name, p.plan.Namespace)
	if err := p.plan.release().Check(); isKnown && err != nil {
		return nil, explain.Problemf("Invalid release", "%v", err)
	}
	switch {
	case p.creating, isKnown && p.plan.release() == p.state.release():
		return nil, nil
	case p.state.imported():
		return nil, explain.Problemf("The configuration names another release",
			"%s was imported or moved. Nothing was changed. Give this resource that name and namespace, as values that are known at plan", p.state.release().ID())
	case !isKnown && visit.PlaceOf(ctx) == visit.Unknown:
		// It may be unknown only since the cluster is, and a guess must not delete an object.
		return nil, nil
	}
	notice.Warn(ctx, "The release "+p.state.release().ID()+" is replaced", "A name or namespace that is new, or unknown at plan, makes it another release. "+
		"This one is uninstalled, with its delete hooks. Its claims, volumes, CRDs and Namespaces stay, unless also_prune names their kind.")
	return path.Paths{path.Root("name"), path.Root("namespace")}, nil
}

// run reports whether it has planned a change.
func (p *chartPlanner) run(ctx context.Context) (bool, error) {
	var err error
	p.last, err = p.openLast(ctx)
	if err != nil {
		return false, err
	}
	sameInputs, err := p.hasSameInputs(ctx)
	if err != nil {
		return false, err
	}
	same := sameInputs && tfvalue.SameModel(*p.plan, p.state)
	if same && p.atRest(ctx) {
		return false, p.planNothing(ctx)
	}
	prior := bundle.Spec{}
	if !p.creating {
		prior = p.state.storedSpec(ctx, p.last)
	}
	if !p.seesCluster(ctx) || !p.settingsKnown(ctx) || !p.plan.known(ctx) || !tfvalue.Known(ctx, p.config.SetWriteOnly) {
		return true, p.planUnrendered(ctx, prior)
	}
	before := *p.plan
	next, err := p.documents(ctx, sameInputs, prior)
	if _, isEarly := errors.AsType[*chart.NotYetError](err); isEarly {
		p.refusal = err
		notice.Warn(ctx, "The chart of "+p.plan.release().ID()+" cannot be rendered yet",
			err.Error()+". The apply renders it again, and fails unless another resource has made that by then.")
		return true, p.planUnknown(ctx, p.plan.settings(ctx), prior)
	}
	if err != nil {
		return false, err
	}
	found, err := p.survey(ctx, next, prior)
	if err != nil || same && p.isIdle(ctx, found) {
		*p.plan = before
		return false, err
	}
	p.showChanges(ctx, found)
	return true, nil
}

func (p *chartPlanner) seesCluster(ctx context.Context) bool {
	return p.call.Known() && visit.PlaceOf(ctx) != visit.GivenUp
}

// hasSameInputs also looks at a chart on disk. It makes no request.
func (p *chartPlanner) hasSameInputs(ctx context.Context) (bool, error) {
	reruns := !p.plan.RerunHooks.IsNull() && !p.plan.RerunHooks.Equal(p.state.RerunHooks)
	if p.creating || p.state.imported() || reruns || p.asksForWriteOnly() || !tfvalue.SameModel(p.plan.ChartInputs, p.state.ChartInputs) {
		return false, nil
	}
	changed, err := p.call.Shared.Charts().Changed(ctx, p.config.source(), p.resolved())
	return !changed, cannotGet(err)
}

// asksForWriteOnly reports whether the values of set_wo are to take the place of the applied ones.
func (p *chartPlanner) asksForWriteOnly() bool {
	has := len(p.config.SetWriteOnly.Elements()) > 0 || p.config.SetWriteOnly.IsUnknown()
	had := p.last.WriteOnly != ""
	return has != had || p.plan.WriteOnlyRevision.ValueInt64() != p.last.WriteOnlyRevision
}

func (p *chartPlanner) resolved() source.Known {
	return p.state.resolved(p.config.ChartInputs, p.last.Source)
}

func cannotGet(err error) error {
	if err == nil {
		return nil
	}
	return explain.Problemf("Cannot get the chart", "%v", err)
}

// planUnrendered is for a chart that only the apply can render. Its version is still fixed now, if it can be.
func (p *chartPlanner) planUnrendered(ctx context.Context, prior bundle.Spec) error {
	p.planResults(nil)
	if p.seesCluster(ctx) && p.config.sourceKnown(ctx) {
		if _, err := p.open(ctx); err != nil {
			return err
		}
	}
	err := p.planUnknown(ctx, p.plan.settings(ctx), prior)
	if !p.creating {
		// The plan at apply may find nothing to do, and then keeps the drift as it is.
		p.plan.Drift = unknown
	}
	return err
}

// open gets the chart, and plans what follows from it.
func (p *chartPlanner) open(ctx context.Context) (*source.Chart, error) {
	opened, err := p.call.Shared.Charts().Open(ctx, p.config.source(), p.resolved())
	if err != nil {
		return nil, cannotGet(err)
	}
	p.planResults(opened)
	return opened, nil
}

// planResults plans a render of a chart, which is nil while it is not known.
func (p *chartPlanner) planResults(opened *source.Chart) {
	plan := p.plan
	plan.Notes = unknown
	plan.Rendered = unknown
	plan.ChartVersion = unknown
	plan.AppVersion = unknown
	plan.ChartDigest = unknown
	if opened != nil {
		plan.ChartVersion = types.StringValue(opened.Version)
		plan.AppVersion = types.StringValue(opened.AppVersion)
		// Terraform refuses the apply of a saved plan if this is another by then.
		plan.ChartDigest = types.StringValue(opened.Digest)
	}
	if p.config.Version.IsNull() && !plan.ChartVersion.Equal(p.state.ChartVersion) {
		plan.Version = plan.ChartVersion
	} else if p.config.Version.IsNull() {
		plan.Version = p.state.Version
	}
}

// showChanges puts the lines into a warning where they depend on what may change before the apply.
func (p *chartPlanner) showChanges(ctx context.Context, found bundle.Plan) {
	var unsettled []string
	labels := p.last.Labels
	if p.rendering != nil {
		unsettled = p.rendering.Unsettled
		labels = slices.Concat(labels, p.rendering.Labels)
	}
	found.Unstable = found.Unstable || len(unsettled) > 0
	lines := p.show(ctx, found)
	p.plan.Changes = withoutLabels(p.plan.Changes, labels)
	if lines == nil {
		return
	}
	detail := hide(unwrapped(lines), labels)
	if len(unsettled) > 0 {
		detail += "\n\nThe apply renders the chart again, and the result depends on " + strings.Join(unsettled, ", ") + "."
	}
	notice.Warn(ctx, "Changes to the release "+p.plan.release().ID(), detail)
}
