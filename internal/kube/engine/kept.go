package engine

import (
	"context"
	"fmt"
	"slices"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/describe"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/notice"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

func (w *writer) warnOfKept(ctx context.Context) {
	for _, kept := range w.intent.Stayed[:min(len(w.intent.Stayed), describe.MaxLines)] {
		notice.Warn(ctx, "A removed field stays in "+w.target.Ref().String(), fmt.Sprintf(
			"%s has left the configuration, but the manager %q owns it, so it keeps its value. "+
				"If it should go, remove it with that manager or with kubectl.", kept.Path, kept.Owner.Manager))
	}
}

// retention is a field that the server copies from the old object into an update that lacks it.
type retention struct {
	// unlikeNew lists the values that a new object would not get.
	unlikeNew []string
	advice    string
}

// retainedInService has those of a Service. To tell them from a default that happens to equal the removed
// value would cost a request at each removal. See patchAllocatedValues and initIPFamilies in
// https://github.com/kubernetes/kubernetes/tree/v1.34.3/pkg/registry/core/service/storage
var retainedInService = map[string]retention{
	"spec.clusterIP":      {unlikeNew: []string{"None"}, advice: "Only a new Service gets an address, so apply with -replace, or give it another name."},
	"spec.ipFamilyPolicy": {unlikeNew: []string{"PreferDualStack", "RequireDualStack"}, advice: "To undo it, set it to SingleStack."},
}

func (w *writer) warnOfRetained(ctx context.Context, result object.Object) {
	if w.target.Ref().GroupKind() != "Service" {
		return
	}
	for _, removed := range w.intent.Changes {
		retained := retainedInService[removed.Path.String()]
		value, _ := result.At(removed.Path)
		if removed.New == nil && slices.Contains(retained.unlikeNew, object.Text(value)) {
			notice.Warn(ctx, "A removed field stays in "+w.target.Ref().String(), fmt.Sprintf(
				"%s has left the configuration, but the API server keeps its value, %s. %s", removed.Path, value, retained.advice))
		}
	}
}
