package manifest

import (
	"context"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/builtin"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/describe"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/patch"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/visit"
	"github.com/kubemux/terraform-provider-kubemux/internal/lifecycle"
	"github.com/kubemux/terraform-provider-kubemux/internal/packing"
	"github.com/kubemux/terraform-provider-kubemux/internal/tfvalue"
)

// patchLayout makes planned_changes null again. Terraform would print the last plan's lines as removed, and a policy would find them.
func patchLayout() packing.Layout {
	layout := packing.HandlesOnly()
	layout.Upgrade = func(_ *packing.Exchange, _ int64, state packing.State) error {
		delete(state, "planned_changes")
		return nil
	}
	return layout
}

// plannedChanges words a known patch from the configuration and the state alone, so that it reads the same at apply.
func plannedChanges(ctx context.Context, change lifecycle.Change[patchModel], spec patch.Spec) types.String {
	if !changesKnown(ctx, change) {
		return types.StringUnknown()
	}
	mask := change.Plan.mask(change.State)
	var earlier *patch.Spec
	var notes []string
	if change.State != nil && visit.PlaceOf(ctx) == visit.Same {
		earlier, notes = change.State.inEffect(ctx)
	}
	lines := append(describe.Lines(spec.Preview(earlier, mask)), notes...)
	if len(lines) == 0 {
		lines = []string{"The same patch is applied again."}
	}
	target := spec.Target
	if kind, builtIn := builtin.Lookup(target.APIVersion, target.Kind); builtIn {
		target = target.Scoped(kind.Namespaced)
	}
	return types.StringValue(tfvalue.Normalise("change " + target.String() + "\n    " + strings.Join(lines, "\n    ") + "\n"))
}

// changesKnown reports whether the plan at apply is sure to have the same lines. An update that rests on an unknown may then be none.
func changesKnown(ctx context.Context, change lifecycle.Change[patchModel]) bool {
	config := change.Config()
	if !tfvalue.Known(ctx, config.SensitiveFields, config.PublicFields) {
		return false
	}
	return change.State == nil || visit.PlaceOf(ctx) != visit.Unknown &&
		tfvalue.Known(ctx, config.FieldManager, config.ForceConflicts, config.IgnoreFields, config.DestroyBehavior, config.Timeouts, config.Wait)
}

// inEffect returns the patch that a state has applied, or nil if the target may lack all of it, and the lines for its drift.
func (m patchModel) inEffect(ctx context.Context) (*patch.Spec, []string) {
	record := m.record()
	applied, err := m.spec(ctx)
	if err != nil || record.Adopted || record.Pending || record.Drifted && len(record.DriftedAt) == 0 {
		return nil, nil
	}
	var lines []string
	for _, path := range record.DriftedAt {
		lines = append(lines, path+": changed outside Terraform")
	}
	return &applied, lines
}
