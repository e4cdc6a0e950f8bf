package kubectl

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/kubemux/terraform-provider-kubemux/internal/explain"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/bundle"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/chart"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/cluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/notice"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/internal/lifecycle"
	"github.com/kubemux/terraform-provider-kubemux/internal/packing"
	"github.com/kubemux/terraform-provider-kubemux/internal/settings"
)

// This file takes a release over from Helm: by a moved block or by an import.

func chartLayout(shared *settings.Shared) packing.Layout {
	layout := packing.HandlesOnly()
	layout.Upgrade = func(_ *packing.Exchange, _ int64, state packing.State) error {
		upgradeBundle(state)
		// Terraform has each state upgraded before it plans or applies anything for it.
		predecessorOf(releaseIn(state)).Keep(shared, state.Text("rendered"))
		return nil
	}
	layout.Move = func(_ *packing.Exchange, sourceType string, source packing.State) (packing.State, error) {
		if sourceType != "helm_release" {
			return nil, fmt.Errorf("%s takes over only from a helm_release, and not from a %s. For a bundle, set apply_only = true and apply, and then put the chart in its place: that adopts the objects", chartType, sourceType)
		}
		// Its values stay behind. Terraform would forget which of them are sensitive.
		return importedState(releaseIn(source)), releaseIn(source).Check()
	}
	layout.Unpack = func(*packing.Exchange, packing.State, packing.Incumbent) (int64, error) {
		return 0, errors.New("only kubemux has this resource type. Take it out of state with terraform state rm, and have Helm take its objects back")
	}
	return layout
}

func releaseIn(state packing.State) chart.Release {
	return chart.Release{Name: state.Text("name"), Namespace: state.Text("namespace")}
}

// importedState is what a read starts from.
func importedState(release chart.Release) packing.State {
	state := packing.State{
		"name":      object.JSON(release.Name),
		"namespace": object.JSON(release.Namespace),
		"status":    object.JSON(statusImported),
		"id":        object.JSON(newBundleID().ValueString()),
	}
	upgradeBundle(state)
	return state
}

// ImportState takes namespace/name.
func (r chartResource) ImportState(ctx context.Context, request resource.ImportStateRequest, response *resource.ImportStateResponse) {
	release, err := r.find(ctx, request.ID)
	if err == nil {
		response.State.Raw, err = lifecycle.Decode(ctx, importedState(release), response.State)
	}
	r.Backend.Report(&response.Diagnostics, err)
}

func (r chartResource) find(ctx context.Context, id string) (chart.Release, error) {
	namespace, name, _ := strings.Cut(strings.TrimSpace(id), "/")
	release := chart.Release{Name: name, Namespace: namespace}
	if release.Check() != nil {
		return release, explain.Problemf("Invalid import id", "%q does not name a release. Write namespace/name, such as monitoring/grafana", id)
	}
	installed, err := findInstalled(ctx, r.Backend, release)
	if err == nil && installed == nil {
		err = explain.Problemf("Helm has no such release", "The cluster has no record of a release %s. Check the id with helm list --all-namespaces. "+
			"Objects that have no such record need no import: the first apply adopts them", release.ID())
	}
	return release, err
}

func findInstalled(ctx context.Context, backend lifecycle.Backend, release chart.Release) (*chart.Installed, error) {
	eng, err := backend.Engine()
	if err != nil {
		return nil, err
	}
	return chart.FindInstalled(ctx, eng, release)
}

// lastOfHelm stands in for the last render of a release that Helm has installed.
func lastOfHelm(installed *chart.Installed) *lastRender {
	last, _ := openRendered("") // An empty record has no fault.
	last.installed = installed
	last.documents = func() (bundle.Documents, error) { return installed.Documents(), nil }
	return last
}

// readInstalled starts the record anew at each refresh, since Helm may still upgrade the release.
func readInstalled(ctx context.Context, call lifecycle.Call, state chartModel) (lifecycle.Result[chartModel], error) {
	if !call.Known() {
		return lifecycle.Result[chartModel]{Model: state}, nil
	}
	installed, err := findInstalled(ctx, call.Backend, state.release())
	if err != nil {
		return lifecycle.Result[chartModel]{}, err
	}
	if installed == nil {
		notice.Warn(ctx, "Helm has no release "+state.release().ID(), "The plan installs it, and adopts those of its objects that exist. "+
			"If you expect a takeover, check that this provider is connected to the cluster of the helm_release.")
		return lifecycle.Result[chartModel]{Model: state, Gone: true}, nil
	}
	state.Chart = types.StringValue(installed.Chart)
	state.Version = types.StringValue(installed.Version)
	state.ChartVersion = state.Version
	state.AppVersion = types.StringValue(installed.AppVersion)
	stored := state.refreshSpec(ctx, lastOfHelm(installed))
	record := bundle.Open(bundle.Stored{}, nil, nil)
	err = record.TakeOver(stored)
	if err == nil {
		err = state.refresh(ctx, call, record, stored)
	}
	return lifecycle.Result[chartModel]{Model: state}, err
}

func (p *chartPlanner) openImported(ctx context.Context) (*lastRender, error) {
	var installed *chart.Installed
	var err error
	if p.call.Known() && !p.state.Inventory.IsNull() {
		installed, err = findInstalled(ctx, p.call.Backend, p.state.release())
	}
	if err == nil && installed == nil {
		err = explain.Problemf("The release has not been read", "To take %s over, the plan must read it from the cluster. Nothing was changed. "+
			"Plan with a refresh, while the provider block is known and Helm's records are still there", p.state.release().ID())
	}
	return lastOfHelm(installed), err
}

// refuseHelms fails a create of a release that Helm has. The same plan may destroy its helm_release, and no provider sees another's plan.
func (p *chartPlanner) refuseHelms(ctx context.Context) error {
	eng, err := p.call.Engine()
	if err != nil {
		return err
	}
	release, err := chart.FindManaged(ctx, eng, p.plan.release())
	if cluster.IsForbidden(err) {
		// The chart need not have a Secret, and its user no right to list them.
		return nil
	}
	if err != nil || release == nil {
		return err
	}
	advice := "Put in your own names for NAME"
	if p.plan.Namespace.IsUnknown() {
		advice += ". If this resource is for another namespace, make namespace known at plan"
	}
	return explain.Problemf("Helm has installed this release",
		"Helm manages %s. If its helm_release has left the configuration, Terraform uninstalls it, with its volumes. "+
			"To take it over from a helm_release, add\n\n"+
			"  moved {\n    from = helm_release.NAME\n    to   = kubectl_chart.NAME\n  }\n\n"+
			"If no helm_release has it, add instead\n\n"+
			"  import {\n    id = %[1]q\n    to = kubectl_chart.NAME\n  }\n\n%s", release.ID(), advice)
}

// takeOver checks a rendering against Helm's release. If they are the same, no hook runs.
func (p *chartPlanner) takeOver(ctx context.Context) error {
	installed := p.last.installed
	next, err := p.plan.freshSpec(ctx, p.rendering).Documents()
	if err != nil {
		return err
	}
	if p.rendering.KeepIfSame(installed, next) {
		kept := p.plan.freshSpec(ctx, p.rendering)
		p.record.AcceptRelease(kept)
		next, err = kept.Documents()
	}
	if err == nil {
		err = p.checkRemovals(installed.Removals(next))
	}
	if err == nil {
		warnOfRecords(ctx, installed)
	}
	return err
}

// maxRemovals bounds the lines of an error.
const maxRemovals = 20

// checkRemovals refuses a takeover that would remove something. Most often the configuration lacks some of the release's values.
func (p *chartPlanner) checkRemovals(removals []chart.Removal) error {
	var lines []string
	for _, each := range removals {
		isGone := !p.record.Holds(each.Ref)
		if isGone || p.call.Shared.AllowsDelete(each.Ref) {
			continue
		}
		if len(each.Paths) == 0 {
			lines = append(lines, each.Ref.String())
		}
		for _, path := range each.Paths {
			lines = append(lines, each.Ref.String()+": "+path.String())
		}
	}
	if len(lines) == 0 {
		return nil
	}
	lines = notice.FirstFew(lines, maxRemovals)
	release := p.last.installed.Release
	return explain.Problemf("A takeover would remove parts of the release",
		"Helm has applied these for %s, and this chart with these values lacks them:\n\n%s\n\n"+
			"Nothing was changed. Take the release over as it is, at version %s and with the values that\n\n  helm --namespace %s get values %s\n\n"+
			"prints, and make your changes in a second apply. Or apply once with KUBEMUX_ALLOW_DELETE=all",
		release.ID(), unwrapped(lines), p.last.installed.Version, release.Namespace, release.Name)
}

func warnOfRecords(ctx context.Context, installed *chart.Installed) {
	release := installed.Release
	notice.Warn(ctx, "Helm's records of "+release.ID()+" stay", fmt.Sprintf(
		"While they exist, helm uninstall deletes this resource's objects, and helm rollback overwrites them. Once the apply has succeeded, remove them with\n\n"+
			"  kubectl --namespace %s delete %s --selector %s", release.Namespace, strings.ToLower(installed.Kind), release.Selector()))
}
