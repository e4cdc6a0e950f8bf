package kubectl

import (
	"context"
	"slices"
	"strings"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/bundle"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/notice"
	"github.com/kubemux/terraform-provider-kubemux/internal/lifecycle"
	"github.com/kubemux/terraform-provider-kubemux/internal/overlap"
)

func (m bundleModel) destroySpec(ctx context.Context, call lifecycle.Call) bundle.Spec {
	spec := m.spec(ctx, call.Bodies)
	spec.SkipDeleteHooks = call.Shared.SkipsDeleteHooks()
	return spec
}

// PlanDelete names the objects in a warning, since the plan of a delete has no attribute to show them in.
func (bundleHandler) PlanDelete(ctx context.Context, call lifecycle.Call, state bundleModel) error {
	record := state.record(call.Bodies)
	spec := state.destroySpec(ctx, call)
	found := record.PlanDelete(ctx, call, spec)
	if len(found.Entries) == 0 {
		return nil
	}
	// Terraform folds warnings that share a summary, so each bundle needs its own.
	deleted := "nothing (id " + state.ID.ValueString() + ")"
	if all := slices.Concat(found.Deletes, found.DeletesIfEmpty); len(all) > 0 {
		deleted = overlap.Headline(all)
	}
	// Terraform wraps the lines of a detail, unless they are indented.
	notice.Warn(ctx, "Destroying a bundle deletes "+deleted, "  "+strings.Join(found.Lines(), "\n  "))
	intent := state.intent(found)
	intent.Removed = true
	intent.Groups = record.Groups(spec)
	return call.Intend(ctx, intent)
}
