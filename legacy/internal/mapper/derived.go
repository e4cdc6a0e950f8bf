package mapper

import (
	"slices"

	"github.com/hashicorp/go-cty/cty"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/fields"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// isOutdated reports whether an unset Computed field holds what the server derived from siblings that now change.
// The server does not revise such a value, so it is removed, to be derived again.
func (n *node) isOutdated(value cty.Value, block versions) bool {
	changes := func(name string) bool {
		before, after := attribute(block.prior, name), attribute(block.planned, name)
		bothUnset := after.IsKnown() && isBlank(before) && isBlank(after)
		return !bothUnset && !before.RawEquals(after)
	}
	switch n.name {
	case "image_pull_policy":
		image := attribute(block.planned, "image")
		wasDefault := textOf(value) == pullPolicyOf(attribute(block.prior, "image"))
		return wasDefault && (!image.IsKnown() || textOf(value) != pullPolicyOf(image))
	case "default_request":
		// https://kubernetes.io/docs/tasks/administer-cluster/manage-resources/memory-constraint-namespace/
		return slices.ContainsFunc([]string{"default", "max", "min"}, changes)
	}
	return false
}

func pullPolicyOf(image cty.Value) string {
	return object.Text(fields.DefaultPullPolicy(object.Object{"image": textOf(image)}))
}
