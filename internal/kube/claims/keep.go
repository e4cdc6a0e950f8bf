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

// KeptByPolicy reports whether Helm's annotation keeps an object.
func KeptByPolicy(live object.Object) bool {
	return strings.EqualFold(strings.TrimSpace(live.String("metadata", "annotations", ResourcePolicy)), "keep")
}

// keepOptions each keep an object from both a prune and a destroy:
// https://github.com/argoproj/argo-cd/blob/master/docs/user-guide/sync-options.md
var keepOptions = []string{"prune=false", "prune=confirm", "delete=false", "delete=confirm"}

// KeptBySyncOption reports whether Argo CD's annotation keeps an object.
func KeptBySyncOption(live object.Object) bool {
	options := split(strings.ToLower(live.String("metadata", "annotations", SyncOptions)))
	return slices.ContainsFunc(options, func(option string) bool { return slices.Contains(keepOptions, option) })
}
