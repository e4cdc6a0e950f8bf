package manifest

import (
	"slices"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/fields"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/internal/lifecycle"
	"github.com/kubemux/terraform-provider-kubemux/internal/tfvalue"
)

const aboutPublicFields = "Paths whose values are shown although their name or shape says that they are secret, such as `data.token_rules`."

// mask has a plan list paths only: Terraform prints the manifest itself, and knows which of its values are sensitive.
func (m model) mask() fields.Mask {
	return fields.Mask{Sensitive: tfvalue.Patterns(m.SensitiveFields), Public: tfvalue.Patterns(m.PublicFields), PathsOnly: true}
}

// withoutSensitive returns the attribute object with its sensitive_fields null, and its other secrets masked.
// A mask that another resource refers to is refused when it is sent, where a null would pass unnoticed.
func (m model) withoutSensitive(r lifecycle.Request, live object.Object, v tfvalue.Value) tfvalue.Value {
	mask := m.mask()
	if len(mask.Sensitive) > 0 {
		// Where state has only a digest, the stub has no values to follow.
		manifest, _ := r.Bodies.Expand(m.manifest(r.Bodies))
		body, _ := manifest.Free().(map[string]any)
		mask.Sensitive = append(mask.Sensitive, r.Record.Moved()...)
		mask = mask.Following(live, body)
	}
	for _, spot := range mask.Find(live) {
		if part, _ := v.At(spot.Path); part.Kind == tfvalue.String && !spot.Listed {
			v = v.With(spot.Path, tfvalue.Text(spot.Shown))
		} else {
			v = withNullAt(v, spot.Path)
		}
	}
	return v
}

// withNullAt spares the identity, which is never hidden.
func withNullAt(v tfvalue.Value, path object.Path) tfvalue.Value {
	part, _ := v.At(path)
	holdsIdentity := slices.ContainsFunc(identityPaths, func(keys []string) bool { return object.Keys(keys...).Within(path) })
	if !holdsIdentity && part.Kind != tfvalue.Null {
		return v.With(path, tfvalue.NullOf(primitiveTypeOf(part)))
	}
	for key := range part.Fields {
		v = withNullAt(v, path.Key(key))
	}
	return v
}

// withSensitiveUnchanged plans no change of the secrets in object. Where a mask is new, state still has
// their values, and Terraform would print those beside any change. The next refresh takes them out.
func (m model) withSensitiveUnchanged(forecast, prior tfvalue.Value) tfvalue.Value {
	stored, _ := prior.Free().(map[string]any)
	for _, spot := range m.mask().Find(stored) {
		part, _ := prior.At(spot.Path)
		forecast = forecast.With(spot.Path, withoutNestedCollections(part))
	}
	return forecast
}
