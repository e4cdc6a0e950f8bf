package legacy

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	corev1 "k8s.io/api/core/v1"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/amend"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/engine"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/fields"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	. "github.com/kubemux/terraform-provider-kubemux/legacy/internal/mapper"
)

// taintPatch declares kubernetes_node_taint. It reads only the taints that state names, and is gone when the node has none of them.
func taintPatch() patch {
	taints := Many("taint", taint(), Required, Of[[]corev1.Taint](), API("taints"), About("A taint. One key may have several effects."))
	mapping := Bind(Fields{taints}, reflect.TypeFor[corev1.NodeSpec]())
	taintsOf := func(values Values) []object.Object { return mapping.Expand(values).Maps("taints") }
	return patch{
		about: "Manages some taints of a node.", apiVersion: "v1", kind: "Node", fields: Fields{target(), taints},
		idFollows: "taint",
		id: func(ref object.Ref, values Values) string {
			parts := []string{ref.Name}
			for _, each := range taintsOf(values) {
				parts = append(parts, each.String("key")+"="+each.String("value")+":"+each.String("effect"))
			}
			return strings.Join(parts, ",")
		},
		write: func(ctx context.Context, eng *engine.Engine, c patchChange) (bool, error) {
			found, err := amend.SetTaints(ctx, eng, c.ref, amend.Taints{
				Old: taintsOf(c.old), Desired: taintsOf(c.values), Foreign: c.isForeignTaint, Manager: c.manager(), Force: c.forces(),
			})
			if err != nil {
				return false, err
			}
			*c.record = patchRecord{Manager: c.manager(), Found: found}
			return true, nil
		},
		read: func(live object.Object, values Values) Values {
			var found []any
			for _, known := range taintsOf(values) {
				if present := amend.FindTaint(live.Maps("spec", "taints"), known); present != nil {
					found = append(found, map[string]any(present))
				}
			}
			if found == nil {
				return nil
			}
			return mapping.Flatten(object.Object{"taints": found}, values)
		},
		amend: func(r *schema.Resource) {
			r.CustomizeDiff = func(_ context.Context, d *schema.ResourceDiff, _ any) error {
				return checkTaints(taintsOf(mapping.Read(d.Get)))
			}
		},
	}
}

// isForeignTaint reports whether another wrote a taint that state lists. A state without a record may list all
// of the node's. Its own are those that its id names, or all if the list is still as its manager applied it.
func (c patchChange) isForeignTaint(live, taint object.Object) bool {
	if c.record.Manager != "" {
		return slices.Contains(c.record.Found, amend.TaintName(taint))
	}
	applied := fields.LayoutFor(live, fields.Managers{Own: []string{object.Text(c.old["field_manager"])}}).Key("spec", "taints").Owners.OnlyOurs()
	return !applied && !namedByID(c.id, live, taint)
}

// namedByID reports whether an id stands for a taint. The id may name an outdated
// effect, so the key is enough unless the node has the very taint that the id names.
func namedByID(id string, live, taint object.Object) bool {
	_, rest, hasKey := strings.Cut(id, ","+taint.String("key")+"=")
	rest, _, _ = strings.Cut(rest, ",")
	_, effect, _ := strings.Cut(rest, ":")
	named := amend.FindTaint(live.Maps("spec", "taints"), object.Object{"key": taint["key"], "effect": effect})
	return hasKey && (effect == taint.String("effect") || named == nil)
}

// checkTaints refuses a repeated key and effect. It passes over empty ones, which is how an unknown one reads.
func checkTaints(taints []object.Object) error {
	for i, each := range taints {
		known := each.String("key") != "" && each.String("effect") != ""
		if known && amend.FindTaint(taints[:i], each) != nil {
			return fmt.Errorf("the taint %s is there twice. Remove one of them", amend.TaintName(each))
		}
	}
	return nil
}

// planTaintID makes the id unknown when the taints change, since it names them. The SDK cannot plan an id.
func (b built) planTaintID(request *tfprotov5.PlanResourceChangeRequest, response *tfprotov5.PlanResourceChangeResponse) error {
	if isNull(request.PriorState) || isNull(response.PlannedState) {
		return nil
	}
	values, err := b.decodeAll(request.PriorState, response.PlannedState)
	if err != nil {
		return err
	}
	prior, planned := values[0], values[1]
	if prior.GetAttr("taint").RawEquals(planned.GetAttr("taint")) {
		return nil
	}
	return b.markUnknown(response, planned, cty.GetAttrPath("id").Equals)
}
