package kubectl

import (
	"context"
	"sync"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/kubemux/terraform-provider-kubemux/internal/explain"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/bundle"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/internal/packing"
	"github.com/kubemux/terraform-provider-kubemux/internal/tfvalue"
)

type bundleModel struct {
	Text
	Bundle
	DefaultNamespace types.String `tfsdk:"default_namespace"`
	HonorAnnotations types.Set    `tfsdk:"honor_annotations"`
}

func (m bundleModel) namespaces() bundle.Namespaces {
	return bundle.Namespaces{Override: m.OverrideNamespace.ValueString(), Default: m.DefaultNamespace.ValueString()}
}

// spec describes the model to package bundle.
func (m bundleModel) spec(ctx context.Context, bodies *packing.Exchange) bundle.Spec {
	spec := m.settings(ctx)
	spec.Namespaces = m.namespaces()
	spec.Documents = sync.OnceValues(func() (bundle.Documents, error) { return m.parse(ctx, bodies, spec) })
	if !m.HonorAnnotations.IsNull() {
		// An unknown element is an error here, and the plan has then stopped short of using the spec.
		_ = m.HonorAnnotations.ElementsAs(ctx, &spec.Honor, false)
	}
	return spec
}

// refreshSpec is spec for a refresh, which parses only the documents that it compares.
func (m bundleModel) refreshSpec(ctx context.Context, bodies *packing.Exchange) bundle.Spec {
	spec := m.spec(ctx, bodies)
	picker := sync.OnceValue(func() *bundle.Picker {
		text, _ := bodies.Expand(tfvalue.Text(m.YAMLBody.ValueString())) // Without it nothing is found, and Documents says why.
		return bundle.NewPicker(text.Text, spec.Namespaces, spec.Rules)
	})
	spec.Pick = func(ref object.Ref, digest object.Digest) (bundle.Document, bool) {
		document, found := picker().Pick(ref, digest)
		if found {
			hideIn(ctx, document, spec.SensitiveIn(document))
		}
		return document, found
	}
	return spec
}

// parse reads the bundle, from the configuration or from private state.
func (m bundleModel) parse(ctx context.Context, bodies *packing.Exchange, masks bundle.Spec) (bundle.Documents, error) {
	text, err := bodies.Expand(tfvalue.Text(m.YAMLBody.ValueString()))
	if err != nil {
		return nil, err
	}
	all, err := parseBundle(text.Text, digestOf(m.YAMLBody.ValueString()), m.namespaces())
	if err != nil {
		return nil, invalidYAML("yaml_body", err)
	}
	if len(all) == 0 {
		return nil, explain.Problemf("The bundle is empty", "yaml_body holds no object. Nothing was deleted. "+
			"Check the files or the template that it comes from. To delete all its objects, destroy the resource")
	}
	return m.patched(ctx, all, masks)
}

// parseBundle remembers its last results: the refresh, the plan and the apply each need the same one.
// They go by the digest, so that the text is not held.
func parseBundle(text string, digest object.Digest, namespaces bundle.Namespaces) (bundle.Documents, error) {
	type bundleKey struct {
		digest     object.Digest
		namespaces bundle.Namespaces
	}
	key := bundleKey{digest, namespaces}
	cached, _ := recent().Get(key)
	if all, known := cached.(bundle.Documents); known {
		return all, nil
	}
	all, err := bundle.Parse(text, namespaces)
	if err != nil {
		return nil, err
	}
	recent().Add(key, all)
	return all, nil
}
