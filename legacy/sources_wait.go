package legacy

import (
	"context"
	"time"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/kubemux/terraform-provider-kubemux/internal/explain"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/engine"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/ready"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/wait"
	"github.com/kubemux/terraform-provider-kubemux/legacy/internal/mapper"
)

const (
	balancerWait = "wait_for_load_balancer"
	// balancerTimeout is also the SDK's limit for any read.
	balancerTimeout = 20 * time.Minute
)

// offerBalancerWait lets a data source wait for an address, for as long as its timeouts block says.
func offerBalancerWait(r *schema.Resource) {
	r.Schema[balancerWait] = &schema.Schema{
		Type: schema.TypeBool, Optional: true,
		Description: "Wait until the object exists and its load balancer has an address. A Service of another type needs none. Defaults to `false`.",
	}
	r.Timeouts = timeouts{read: balancerTimeout}.schema()
	// The SDK does not pass a data source's timeouts block on: https://github.com/hashicorp/terraform-plugin-sdk/issues/1038
	r.ReadWithoutTimeout, r.ReadContext = r.ReadContext, nil
}

// readLimit returns how long a data source with offerBalancerWait may take.
func readLimit(d *schema.ResourceData) (time.Duration, error) {
	configured := valueAt(d.GetRawConfig(), cty.GetAttrPath("timeouts").GetAttr("read"))
	if isBlank(configured) {
		return balancerTimeout, nil
	}
	limit, err := time.ParseDuration(configured.AsString())
	if err != nil {
		return 0, explain.Problemf("Invalid timeout", "timeouts.read is %q. Give a duration such as 5m", configured.AsString())
	}
	return limit, nil
}

// findBalanced reads a Service or an Ingress, and waits for its address if the config asks for that.
func findBalanced(ctx context.Context, eng *engine.Engine, d *schema.ResourceData, ref object.Ref) (object.Object, error) {
	limit, err := readLimit(d)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	if d.Get(balancerWait) != true {
		return eng.Get(ctx, ref)
	}
	return wait.On(eng).ForName(ctx, ref, func(live object.Object) ready.Status {
		if ref.Kind == "Service" && live.String("spec", "type") != "LoadBalancer" {
			return ready.Done()
		}
		return ready.Address(live)
	})
}

func becomesBalancer(old, values mapper.Values) bool {
	return mapper.Block(old, "spec")["type"] != "LoadBalancer" && mapper.Block(values, "spec")["type"] == "LoadBalancer"
}
