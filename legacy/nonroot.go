package legacy

import (
	"context"
	"fmt"
	"slices"

	"github.com/hashicorp/go-cty/cty"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/engine"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/notice"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// inheritNonRoot leaves run_as_non_root to the pod where a container does not mention it. The SDK
// would give it false, which overrides the pod's. Taking that out of a live template replaces
// its pods, so it waits for an edit that does so in any case.
func (c *change) inheritNonRoot() {
	keys := inTemplate(c.desired, "spec")
	template := keys[:len(keys)-1]
	pod := c.desired.Map(keys...)
	isUnedited := c.old != nil && (len(template) == 0 || object.Equal(c.previous.Field(template...), c.desired.Field(template...)))
	if pod.Field(nonRoot...) != true || isUnedited {
		return
	}
	unset := containersWithoutNonRoot(c.config)
	for _, container := range containersOf(pod) {
		if container.Field(nonRoot...) == false && slices.Contains(unset, container.String("name")) {
			container.Remove(nonRoot...)
			c.inheriting = append(c.inheriting, container.String("name"))
		}
	}
	for _, container := range containersOf(c.previous.Map(keys...)) {
		// State reads an absent one as false too, so a configured false must be sent.
		if container.Field(nonRoot...) == false && !slices.Contains(unset, container.String("name")) {
			container.Remove(nonRoot...)
		}
	}
}

var nonRoot = []string{"securityContext", "runAsNonRoot"}

func containersOf(pod object.Object) []object.Object {
	return slices.Concat(pod.Maps("initContainers"), pod.Maps("containers"))
}

// warnOfInheriting tells a plan of the containers that lose a false. State cannot show that.
func (c *change) warnOfInheriting(ctx context.Context, eng *engine.Engine) {
	if len(c.inheriting) == 0 {
		return
	}
	live, _ := eng.Get(ctx, c.desired.Ref()) // The apply meets the same fault.
	for _, container := range containersOf(live.Map(inTemplate(c.desired, "spec")...)) {
		if container.Field(nonRoot...) == false && slices.Contains(c.inheriting, container.String("name")) {
			notice.Warn(ctx, "A container will no longer run as root in "+live.Ref().String(), fmt.Sprintf(
				"The container %q has runAsNonRoot: false, which the configuration does not set. This edit removes it, so the pod's true applies. "+
					"If the container must run as root, set run_as_non_root = false in its security_context.", container.String("name")))
		}
	}
}

// containersWithoutNonRoot names the containers of a config whose security_context leaves run_as_non_root out.
func containersWithoutNonRoot(config cty.Value) []string {
	var names []string
	// The visit returns no error.
	_ = cty.Walk(config, func(path cty.Path, value cty.Value) (bool, error) {
		if value.IsNull() && len(path) > 3 && path[len(path)-1] == (cty.GetAttrStep{Name: "run_as_non_root"}) {
			name, err := path[:len(path)-3].Copy().GetAttr("name").Apply(config)
			if err == nil && name.Type() == cty.String && name.IsKnown() && !name.IsNull() {
				names = append(names, name.AsString())
			}
		}
		return true, nil
	})
	return names
}
