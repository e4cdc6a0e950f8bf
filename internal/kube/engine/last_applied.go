package engine

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/api/validation"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/builtin"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/fields"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// largeCRD is the size from which a CRD gets no last-applied annotation even if one would
// fit: every metadata-only refresh would download it.
const largeCRD = 16 << 10

// recordAnnotations are where a client-side apply keeps its body, from the most to the least exact.
var recordAnnotations = []string{object.LastApplied, object.AppliedFields}

// recordOf returns the annotation that records a body: in full where that fits, else its field names.
func recordOf(desired, live object.Object) map[string]any {
	room := validation.TotalAnnotationSizeLimitB - len(object.LastApplied)
	for _, source := range []object.Object{desired, live} {
		for name, value := range source.Map("metadata", "annotations") {
			if !slices.Contains(recordAnnotations, name) {
				room -= len(name) + len(object.Text(value))
			}
		}
	}
	body := withRecord(desired, nil)
	full := string(object.JSON(body)) + "\n"
	isLargeCRD := body.Ref().IsCRD() && len(full) >= largeCRD
	if len(full) <= room && !isLargeCRD {
		return map[string]any{object.LastApplied: full}
	}
	kind, _ := builtin.Lookup(body.String("apiVersion"), body.String("kind"))
	names := object.JSON(skeleton(map[string]any(body), kind.Strategic, false))
	if len(names) <= room {
		return map[string]any{object.AppliedFields: string(names)}
	}
	return nil
}

// withRecord returns an object with a record in place of any other. The two share all but their metadata.
func withRecord(o object.Object, record map[string]any) object.Object {
	next := object.Object{}
	maps.Copy(next, o)
	next["metadata"] = object.CopyValue(o["metadata"])
	annotations := map[string]any{}
	maps.Copy(annotations, o.Map("metadata", "annotations"))
	maps.DeleteFunc(annotations, func(name string, _ any) bool { return slices.Contains(recordAnnotations, name) })
	maps.Copy(annotations, record)
	next.Set(annotations, "metadata", "annotations")
	return next
}

// RecordedBody returns what our last client-side apply has recorded on an object, or nil. Such an apply
// gets no claim on the values that it leaves as they are, so managedFields does not know them all.
func RecordedBody(live object.Object, method Method) object.Object {
	if method.ServerSide {
		return nil
	}
	root := fields.LayoutFor(live, fields.Managers{Own: []string{fields.ClientSideManager}})
	for _, name := range recordAnnotations {
		recorded, err := object.FromJSON([]byte(live.String("metadata", "annotations", name)))
		// kubectl apply may have rewritten the annotation.
		owners := root.Key("metadata", "annotations", name).Owners
		if err == nil && recorded != nil && (owners.Has(fields.Ours) || len(owners) == 0) {
			recorded["apiVersion"] = live["apiVersion"]
			recorded["kind"] = live["kind"]
			return recorded.Sendable()
		}
	}
	return nil
}

// skeleton drops the values from a body. Within the lists of a strategic merge, short ones
// stay, since they may be what identifies an item. Other lists are left empty.
func skeleton(value any, strategic, inList bool) any {
	switch value := value.(type) {
	case map[string]any:
		fields := make(map[string]any, len(value))
		for key, item := range value {
			fields[key] = skeleton(item, strategic, inList)
		}
		return fields
	case []any:
		items := []any{}
		for i := 0; strategic && i < len(value); i++ {
			items = append(items, skeleton(value[i], strategic, true))
		}
		return items
	}
	if inList && len(object.Text(value)) <= 256 {
		return value
	}
	return ""
}
