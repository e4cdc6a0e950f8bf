package manifest

import (
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/ready"
)

// This file is the wait block of kubernetes_manifest and kubernetes_manifest_patch.

const aboutWait = "Wait after a create or update until all that is set here holds."

func waitBlockAttributes() map[string]schema.Attribute {
	return map[string]schema.Attribute{
		"ready": schema.BoolAttribute{
			Optional: true,
			MarkdownDescription: "Wait until the object is ready by the rules of its kind, as in a bundle: a workload has rolled out, a CRD is established, " +
				"or a custom resource's `Ready` condition is `True`. A running Job, an unbound claim, a Service without a load balancer " +
				"and a custom resource without a status count as ready: for those, add `condition` or `fields`.",
		},
		"rollout": schema.BoolAttribute{Optional: true, MarkdownDescription: "Wait for a Deployment, DaemonSet or StatefulSet to roll out."},
		"fields": schema.MapAttribute{
			Optional: true, ElementType: types.StringType,
			MarkdownDescription: "Paths, each with an unanchored regular expression that its value must match. `*` matches any value.",
		},
	}
}

func waitBlockBlocks() map[string]schema.Block {
	return map[string]schema.Block{"condition": schema.ListNestedBlock{
		MarkdownDescription: "A condition to wait for.",
		NestedObject: schema.NestedBlockObject{Attributes: map[string]schema.Attribute{
			"type":   schema.StringAttribute{Optional: true, MarkdownDescription: "The condition's type, such as `Ready`."},
			"status": schema.StringAttribute{Optional: true, MarkdownDescription: "The condition's status, such as `True`."},
		}},
	}}
}

// waitCheck turns a wait block, which may be null, into a check. That is nil if there is nothing to wait for.
func waitCheck(block types.Object) (ready.Check, error) {
	attributes := block.Attributes()
	rollout, _ := attributes["rollout"].(types.Bool)
	fields, _ := attributes["fields"].(types.Map)
	conditions, _ := attributes["condition"].(types.List)
	checks, err := criteria(rollout, fields, conditions)
	if isReady, _ := attributes["ready"].(types.Bool); isReady.ValueBool() {
		checks = slices.Insert(checks, 0, ready.Current)
	}
	return ready.All(checks...), err
}
