package manifest

import (
	"context"
	"fmt"
	"hash/crc32"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/builtin"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/cluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/describe"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/fields"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/notice"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/patch"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/visit"
	"github.com/kubemux/terraform-provider-kubemux/internal/lifecycle"
	"github.com/kubemux/terraform-provider-kubemux/internal/tfvalue"
)

// Plan decides from the configuration and the state alone. Terraform plans again during the apply
// and wants the same answer, so what is read from the cluster goes into a warning.
func (patchHandler) Plan(ctx context.Context, call lifecycle.Call, change lifecycle.Change[patchModel]) (lifecycle.Planned[patchModel], error) {
	plan, state := change.Plan, change.State
	var record patch.Record
	if state != nil {
		if !plan.targetKnown(ctx) || builtin.Key(plan.ref()) != builtin.Key(state.ref()) {
			target := path.Paths{path.Root("api_version"), path.Root("kind"), path.Root("namespace"), path.Root("name")}
			return lifecycle.Planned[patchModel]{Model: plan, Replace: target}, nil
		}
		record = state.record()
		// After any edit, the framework has made the computed attributes unknown.
		edited := plan.UndoRecord.IsUnknown()
		if !edited && !record.Drifted && !record.Adopted && visit.PlaceOf(ctx) == visit.Same {
			return lifecycle.Planned[patchModel]{Model: plan}, nil
		}
		if change.Config().FieldManager.IsNull() {
			plan.FieldManager = state.FieldManager
		}
		if plan.FieldManager.Equal(state.FieldManager) && plan.APIVersion.Equal(state.APIVersion) {
			plan.ID = state.ID
		}
	}
	plan.ObjectExists = types.BoolValue(true)
	plan.OwnedManifest = types.StringUnknown()
	plan.UndoRecord = types.StringUnknown()
	plan.Changes = types.StringUnknown()
	planned := lifecycle.Planned[patchModel]{Model: plan}
	if _, err := waitCheck(plan.Wait); err != nil {
		return planned, err
	}
	if !plan.patchKnown(ctx) {
		return planned, nil
	}
	spec, err := plan.spec(ctx)
	if err != nil {
		return planned, err
	}
	planned.Model.Changes = plannedChanges(ctx, change, spec)
	mask := plan.mask(state)
	mask.PathsOnly = !tfvalue.Known(ctx, plan.SensitiveFields, plan.PublicFields)
	showPatch(ctx, call, "Patch of ", spec.Target, mask, func(live object.Object) (patch.Plan, error) {
		if live == nil {
			return patch.Plan{}, fmt.Errorf("%w. The apply waits for it", cluster.ErrMissing)
		}
		return patch.Apply(patch.Input{Spec: spec, Record: record, Live: live})
	})
	return planned, nil
}

// PlanDelete shows what a destroy removes or puts back.
func (patchHandler) PlanDelete(ctx context.Context, call lifecycle.Call, state patchModel) error {
	spec, record := state.options(), state.record()
	if spec.Behavior == patch.Relinquish && !record.Unfinished {
		return nil
	}
	showPatch(ctx, call, "End of the patch of ", spec.Target, state.mask(nil), func(live object.Object) (patch.Plan, error) {
		if live == nil || !record.IsOf(live) {
			return patch.Plan{Wanted: live}, nil
		}
		return patch.Destroy(patch.Input{Spec: spec, Record: record, Live: live}), nil
	})
	return nil
}

// showPatch warns of each value that will change. Nothing here is an error, since the same apply may first change the target.
func showPatch(ctx context.Context, call lifecycle.Call, title string, ref object.Ref, mask fields.Mask, decide func(object.Object) (patch.Plan, error)) {
	if !call.Known() {
		return
	}
	lines, err := describePatch(ctx, call, ref, mask, decide)
	if err != nil {
		lines = []string{fmt.Sprintf("The changes cannot be shown now: %s.", err)}
	}
	if len(lines) == 0 {
		return
	}
	// Terraform prints only one of the warnings that share a summary. The tag, which comes from
	// the masked text, keeps the patches of one object apart.
	detail := strings.Join(lines, "\n")
	tag := crc32.ChecksumIEEE([]byte(detail))
	notice.Warn(ctx, fmt.Sprintf("%s%s (%08x)", title, ref, tag), detail)
}

func describePatch(ctx context.Context, call lifecycle.Call, ref object.Ref, mask fields.Mask, decide func(object.Object) (patch.Plan, error)) ([]string, error) {
	ctx, cancel := context.WithTimeout(ctx, planCheckTimeout)
	defer cancel()
	eng, err := call.Engine()
	if err != nil {
		return nil, err
	}
	live, err := eng.Get(ctx, ref)
	if err != nil {
		return nil, err
	}
	plan, err := decide(live)
	if err != nil {
		mask.Hide(ctx, live)
		return nil, err
	}
	var lines []string
	// Terraform does not wrap a line that is indented.
	for _, line := range describe.Lines(mask.Show(describe.Edits(live, plan.Wanted), live, plan.Wanted)) {
		lines = append(lines, "  "+line)
	}
	if plan.Conflict != nil {
		lines = append(lines, fmt.Sprintf("The manager %q owns %s, so the apply will fail unless you set force_conflicts = true.", plan.Conflict.Owner.Manager, plan.Conflict.Path))
	}
	for _, unknown := range plan.Unrestored[:min(len(plan.Unrestored), describe.MaxLines)] {
		lines = append(lines, fmt.Sprintf("  %s stays, since its earlier value is not known", unknown))
	}
	return lines, nil
}
