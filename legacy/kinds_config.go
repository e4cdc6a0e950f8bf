package legacy

import (
	"context"
	"maps"
	"time"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/engine"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/fields"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/ready"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/wait"
	. "github.com/kubemux/terraform-provider-kubemux/legacy/internal/mapper"
)

func configKinds() []kind {
	return []kind{
		{
			name: "namespace_v1", alias: "namespace", apiVersion: "v1", kind: "Namespace", identity: true,
			timeouts: timeouts{remove: 5 * time.Minute}, waitsGone: true, created: awaitDefaultAccount,
			fields: func() Fields {
				return Fields{
					metadata(clusterMeta()),
					steer("wait_for_default_service_account", false, "Wait after a create until the namespace has its `default` ServiceAccount."),
				}
			},
		},
		{
			name: "config_map_v1", alias: "config_map", apiVersion: "v1", kind: "ConfigMap", identity: true, fields: configMap,
			plan: replaceIfImmutable("data", "binary_data", "immutable"), plansOnlyChanges: true,
		},
		secretKind(),
		{name: "limit_range_v1", alias: "limit_range", apiVersion: "v1", kind: "LimitRange", fields: limitRange, send: countFilledDefaults},
		{
			name: "resource_quota_v1", alias: "resource_quota", apiVersion: "v1", kind: "ResourceQuota", fields: resourceQuota,
			timeouts: timeouts{create: time.Minute, update: time.Minute}, ready: always(quotaInForce), waitsOnUpdate: everyUpdate,
		},
	}
}

func exists(object.Object) ready.Status { return ready.Done() }

func awaitDefaultAccount(ctx context.Context, eng *engine.Engine, namespace object.Object, values Values) error {
	if values["wait_for_default_service_account"] != true {
		return nil
	}
	_, err := wait.On(eng).ForName(ctx, object.Ref{APIVersion: "v1", Kind: "ServiceAccount", Namespace: namespace.Ref().Name, Name: "default"}, exists)
	return err
}

func configMap() Fields {
	return Fields{metadata(namespacedMeta()), Attr("data"), Attr("binary_data", Base64, base64Values), Attr("immutable")}
}

// replaceIfImmutable replaces an object that is already immutable when one of the attributes changes.
func replaceIfImmutable(names ...string) schema.CustomizeDiffFunc {
	return func(_ context.Context, d *schema.ResourceDiff, _ any) error {
		if was, _ := d.GetChange("immutable"); was != true {
			return nil
		}
		for _, name := range names {
			if d.HasChange(name) || !d.NewValueKnown(name) {
				// It fails only for an attribute that has no change.
				_ = d.ForceNew(name)
			}
		}
		return nil
	}
}

func limitRange() Fields {
	return Fields{metadata(namespacedMeta()), One("spec", Fields{
		Many("limit", Attrs("max", "max_limit_request_ratio", "min", "type").And(
			Attr("default", FilledBy(func(limit object.Object) any { return limit["max"] })), Attr("default_request", Computed),
		)),
	}, FilledBy(func(live object.Object) any {
		if len(live.List("spec", "limits")) == 0 {
			return live["spec"]
		}
		return nil
	}))}
}

// countFilledDefaults counts as part of the old body the default that the server took from max. State does not
// hold that value, so an update would leave it as it is. Now the update removes it, and the server derives it again.
func countFilledDefaults(c *change) {
	for _, limit := range c.previous.Maps("spec", "limits") {
		if limit["default"] == nil && limit["max"] != nil {
			limit["default"] = limit["max"]
		}
	}
}

func resourceQuota() Fields {
	scopes := OneOf("Terminating", "NotTerminating", "BestEffort", "NotBestEffort", "PriorityClass", "CrossNamespacePodAffinity")
	return Fields{metadata(namespacedMeta()), One("spec", Fields{
		Attr("hard"), Attr("scopes", Set, Replaces, scopes),
		One("scope_selector", Fields{Many("match_expression", Fields{
			Attr("operator", Required, OneOf("In", "NotIn", "Exists", "DoesNotExist")), Attr("scope_name", Required, scopes), Attr("values", Set, OtherOrder),
		})}),
	}, FilledEmpty)}
}

func quotaInForce(o object.Object) ready.Status {
	if maps.EqualFunc(o.Map("spec", "hard"), o.Map("status", "hard"), func(wanted, found any) bool {
		return fields.EqualQuantities(object.Text(wanted), object.Text(found))
	}) {
		return ready.Done()
	}
	return ready.Waiting("its controller has not put the limits in force")
}
