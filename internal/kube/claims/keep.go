package claims

import (
	"slices"
	"strings"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// The annotations by which an object keeps a bundle from deleting it.
const (
	ResourcePolicy = "helm.sh/resource-policy"
	SyncOptions    = "argocd.argoproj.io/sync-options"
)

// The annotations by which Helm knows its objects.
const (
	HelmRelease   = "meta.helm.sh/release-name"
	HelmNamespace = "meta.helm.sh/release-namespace"
)

// HelmHook is the annotation that lists the events at which Helm runs a hook.
const HelmHook = "helm.sh/hook"

// OnlyMarks returns as much of an object as says whose it is. It is nil for one that is missing or being deleted.
func OnlyMarks(live object.Object) object.Object {
	if live == nil || live.Terminating() {
		return nil
	}
	marks := object.Object{}
	for _, name := range []string{object.HeldBy, object.AdoptedBy, object.Progress, HelmRelease, ResourcePolicy} {
		if value := live.String("metadata", "annotations", name); value != "" {
			marks.Set(value, "metadata", "annotations", name)
		}
	}
	return marks
}

// KeptByPolicy reports whether Helm's annotation keeps an object.
func KeptByPolicy(live object.Object) bool {
	return strings.EqualFold(strings.TrimSpace(live.String("metadata", "annotations", ResourcePolicy)), "keep")
}

// keepOptions each keep an object from both a prune and a destroy:
// https://github.com/argoproj/argo-cd/blob/master/docs/user-guide/sync-options.md
var keepOptions = []string{"prune=false", "prune=confirm", "delete=false", "delete=confirm"}

// KeptBySyncOption reports whether Argo CD's annotation keeps an object.
func KeptBySyncOption(live object.Object) bool {
	return slices.ContainsFunc(Words(live, SyncOptions), func(option string) bool { return slices.Contains(keepOptions, option) })
}

// Words returns, in lower case, the list that an annotation of Helm or Argo CD holds.
func Words(o object.Object, annotation string) []string {
	return split(strings.ToLower(o.String("metadata", "annotations", annotation)))
}
