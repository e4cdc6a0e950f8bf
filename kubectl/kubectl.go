// Package kubectl serves the kubectl_* resources and data sources.
package kubectl

import (
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/kubemux/terraform-provider-kubemux/internal/explain"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/internal/lifecycle"
	"github.com/kubemux/terraform-provider-kubemux/internal/packing"
	"github.com/kubemux/terraform-provider-kubemux/internal/settings"
)

const manifestType = "kubectl_manifest"

func newBackend(shared *settings.Shared) lifecycle.Backend {
	return lifecycle.Backend{Shared: shared, Family: settings.Kubectl, Advice: explain.Advice{
		Type: manifestType, ImportID: object.Ref.ID, Force: "force_conflicts = true", Replace: ", or set force_new = true",
	}}
}

// Resources returns the family's resources.
func Resources(shared *settings.Shared) []func() resource.Resource {
	backend := newBackend(shared)
	return []func() resource.Resource{
		func() resource.Resource { return lifecycle.ForObject(backend, manifestFrontEnd{}) },
		func() resource.Resource { return newBundleResource(backend) },
		func() resource.Resource { return newChartResource(backend) },
		func() resource.Resource { return serverVersionResource{backend} },
	}
}

// DataSources returns the family's data sources.
func DataSources(shared *settings.Shared) []func() datasource.DataSource {
	backend := newBackend(shared)
	return []func() datasource.DataSource{
		newSource(backend, "kubectl_file_documents", fileDocumentsSchema, readFileDocuments),
		newSource(backend, "kubectl_path_documents", pathDocumentsSchema, readPathDocuments),
		newSource(backend, "kubectl_filename_list", filenameListSchema, readFilenameList),
		newSource(backend, "kubectl_kustomize_documents", kustomizeSchema, readKustomize),
		newSource(backend, serverVersionType, serverVersionSchema, readServerSource),
		newSource(backend, manifestType, lookupSourceSchema, readLookup),
	}
}

// EphemeralResources returns the family's ephemeral resources.
func EphemeralResources(shared *settings.Shared) []func() ephemeral.EphemeralResource {
	return []func() ephemeral.EphemeralResource{func() ephemeral.EphemeralResource { return lookupEphemeral{newBackend(shared)} }}
}

// Layouts describes the resources that hold bodies.
func Layouts(shared *settings.Shared, typed lifecycle.TypedKind) map[string]packing.Layout {
	return map[string]packing.Layout{
		bundleType: bundleLayout(),
		chartType:  chartLayout(shared),
		manifestType: {
			Version: manifestVersion, Attribute: "yaml_body", Codec: textCodec{}, Upgrade: upgradeManifest, Unpack: unpackManifest,
			KeptEmpty: keptEmpty,
			Shortcut:  manifestShortcut.On(newBackend(shared)),
			Move: func(x *packing.Exchange, sourceType string, source packing.State) (packing.State, error) {
				ref, err := lifecycle.Move(x, typed, sourceType, source)
				if err != nil {
					return nil, err
				}
				state, err := movedState(ref)
				if err != nil {
					return nil, err
				}
				lifecycle.NoteMove(state)
				return state, nil
			},
		},
	}
}
