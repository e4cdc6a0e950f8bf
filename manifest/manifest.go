// Package manifest serves kubernetes_manifest, with its data sources, functions and list resource.
package manifest

import (
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/function"
	"github.com/hashicorp/terraform-plugin-framework/list"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/kubemux/terraform-provider-kubemux/internal/explain"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/internal/lifecycle"
	"github.com/kubemux/terraform-provider-kubemux/internal/packing"
	"github.com/kubemux/terraform-provider-kubemux/internal/settings"
	"github.com/kubemux/terraform-provider-kubemux/internal/tfvalue"
)

const (
	typeName = "kubernetes_manifest"
	// version is that of hashicorp/kubernetes, for the state and for the identity.
	version = 1
)

func newBackend(shared *settings.Shared) lifecycle.Backend {
	return lifecycle.Backend{Shared: shared, Family: settings.Manifest, Advice: explain.Advice{
		Type: typeName, ImportID: object.Ref.ID, Force: "field_manager { force_conflicts = true }",
	}}
}

// Resources returns the family's resources.
func Resources(shared *settings.Shared) []func() resource.Resource {
	return []func() resource.Resource{
		func() resource.Resource { return lifecycle.ForObject(newBackend(shared), frontEnd{}) },
		func() resource.Resource { return newPatchResource(shared) },
		newWaitResource(shared),
	}
}

// DataSources returns the family's data sources.
func DataSources(shared *settings.Shared) []func() datasource.DataSource {
	backend := newBackend(shared)
	return []func() datasource.DataSource{
		func() datasource.DataSource { return oneSource{backend} },
		func() datasource.DataSource { return manySource{backend} },
	}
}

// Functions returns the provider's functions.
func Functions() []func() function.Function {
	return []func() function.Function{
		func() function.Function { return decodeFunction{} },
		func() function.Function { return decodeFunction{multi: true} },
		func() function.Function { return decodeMapFunction{} },
		func() function.Function { return encodeFunction{} },
	}
}

// ListResources returns what terraform query can list.
func ListResources(shared *settings.Shared) []func() list.ListResource {
	return []func() list.ListResource{func() list.ListResource { return manifestList{newBackend(shared)} }}
}

// Layouts describes the resources that hold bodies, or whose state needs upgrading.
func Layouts(shared *settings.Shared, typed lifecycle.TypedKind) map[string]packing.Layout {
	return map[string]packing.Layout{patchTypeName: patchLayout(), waitTypeName: packing.HandlesOnly("objects"), typeName: {
		Version: version, Attribute: "manifest", Codec: codec{}, Dynamic: []string{"manifest", "object"},
		Upgrade: upgrade, Unpack: unpack, Shortcut: shortcut.On(newBackend(shared)),
		Move: func(x *packing.Exchange, sourceType string, source packing.State) (packing.State, error) {
			ref, err := lifecycle.Move(x, typed, sourceType, source)
			state := withBlocks(packing.State{"manifest": outline(ref).State()})
			lifecycle.NoteMove(state)
			return state, err
		},
	}}
}

func outline(ref object.Ref) tfvalue.Value {
	return tfvalue.FromFree(map[string]any(object.Outline(ref)))
}
