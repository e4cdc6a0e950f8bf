package kubectl

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/kubemux/terraform-provider-kubemux/internal/explain"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/bundle"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/chart"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/chart/source"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/notice"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/internal/packing/blob"
	"github.com/kubemux/terraform-provider-kubemux/internal/settings"
)

// renderedFormat is the version of rendered.
const renderedFormat = 1

// rendered is the attribute of that name, as JSON. It is part of the state format.
//
// It is not in private state. Terraform drops that when the provider dies in an update, and hands
// the delete half of a replacement another, and a password must outlast both.
type rendered struct {
	Format   int          `json:"format"`
	Revision int          `json:"revision"`
	Source   source.Known `json:"source"`
	// Regenerate and WriteOnlyRevision are the arguments' last values. The create half of a replacement has no others.
	WriteOnlyRevision int64                      `json:"write_only_revision,omitempty"`
	Regenerate        string                     `json:"regenerate,omitempty"`
	Pins              chart.Pins                 `json:"pins"`
	Secret            map[string]object.Patterns `json:"secret,omitempty"`
	WriteOnly         chart.SaltedDigest         `json:"write_only,omitempty"`
	// LookedUp has the import ids of chart.Rendering.LookedUp.
	LookedUp []string `json:"looked_up,omitempty"`
	// Labels, Partial and LacksDeleteHook are those of chart.Storable.
	Labels          []string      `json:"labels,omitempty"`
	Partial         bool          `json:"partial,omitempty"`
	LacksDeleteHook bool          `json:"lacks_delete_hook,omitempty"`
	Digest          object.Digest `json:"digest,omitempty"`
	// Body is nil with state_storage = "hash".
	Body *blob.Blob `json:"body,omitempty"`
}

func parseRendered(text string) (rendered, error) {
	var stored rendered
	err := json.Unmarshal([]byte(text), &stored)
	if stored.Format > renderedFormat {
		return rendered{}, explain.Problemf("Cannot read the resource's state", "This chart's state is in format %d, from a newer kubemux. Upgrade the provider", stored.Format)
	}
	if err != nil {
		// There is none, or it is damaged. The next render then finds the generated values in the cluster.
		stored = rendered{}
	}
	return stored, nil
}

// renderedBy returns the attribute for a plan that has rendered.
func (m ChartInputs) renderedBy(planned *plannedChart, storage settings.Storage) (types.String, error) {
	rendering := planned.rendering
	storable := rendering.Storable()
	stored := rendered{
		Format:            renderedFormat,
		Revision:          rendering.Release.Revision,
		Source:            rendering.Source,
		Regenerate:        cmp.Or(m.Regenerate.ValueString(), planned.last.Regenerate),
		WriteOnlyRevision: m.WriteOnlyRevision.ValueInt64(),
		Pins:              rendering.Pins,
		Secret:            rendering.Secret,
		WriteOnly:         rendering.WriteOnly,
		Labels:            storable.Labels,
		Partial:           storable.Partial,
		LacksDeleteHook:   storable.LacksDeleteHook,
	}
	for _, ref := range rendering.LookedUp {
		stored.LookedUp = append(stored.LookedUp, ref.ID())
	}
	if storage != settings.StorageHash {
		digest, packed, err := blob.Pack(storable.Body)
		if err != nil {
			return types.StringNull(), fmt.Errorf("cannot store the chart's objects: %w", err)
		}
		stored.Digest = digest
		stored.Body = &packed
	}
	return types.StringValue(string(object.JSON(stored))), nil
}

// lastRender is what a state has of its objects. Each part is worked out on first need.
type lastRender struct {
	rendered
	body      func() (chart.Body, error)
	documents func() (bundle.Documents, error)
	// installed is Helm's record, which stands in for the body of an imported release.
	installed *chart.Installed
}

func openRendered(text string) (*lastRender, error) {
	stored, err := parseRendered(text)
	last := &lastRender{rendered: stored, body: sync.OnceValues(stored.unpack)}
	last.documents = sync.OnceValues(func() (bundle.Documents, error) {
		body, err := last.body()
		if err != nil {
			return nil, err
		}
		return body.Documents()
	})
	return last, err
}

func (r rendered) unpack() (chart.Body, error) {
	if r.Body == nil {
		return nil, object.ErrNoBody
	}
	body, err := r.Body.Unpack(r.Digest)
	if err != nil && !errors.Is(err, blob.ErrNewerFormat) {
		return nil, fmt.Errorf("%w: %w", object.ErrNoBody, err)
	}
	return body, err
}

// withoutLabels masks some keys and names in the text of an attribute.
func withoutLabels(text types.String, labels []string) types.String {
	if text.ValueString() == "" {
		return text
	}
	return types.StringValue(hide(text.ValueString(), labels))
}

func hide(text string, labels []string) string {
	for _, label := range labels {
		text = strings.ReplaceAll(text, label, notice.Hidden)
	}
	return text
}

// isWhole reports whether the stored documents can be applied as they are.
func (l *lastRender) isWhole() bool {
	_, err := l.body()
	return err == nil && !l.Partial
}

// specFor describes the model with some documents.
func (m chartModel) specFor(ctx context.Context, documents func() (bundle.Documents, error), secret map[string]object.Patterns, hidden []string) bundle.Spec {
	spec := m.settings(ctx)
	spec.Honor = []string{"helm"}
	spec.Secret = secret
	spec.Hidden = hidden
	notice.Hide(ctx, hidden...)
	spec.Documents = sync.OnceValues(func() (bundle.Documents, error) {
		all, err := documents()
		if err != nil {
			return nil, err
		}
		return m.patched(ctx, all, spec)
	})
	return spec
}

// freshSpec describes the model with what has just been rendered.
func (m chartModel) freshSpec(ctx context.Context, rendering *chart.Rendering) bundle.Spec {
	spec := m.specFor(ctx, func() (bundle.Documents, error) { return rendering.Documents(), nil }, rendering.Secret, rendering.Hidden)
	spec.Confidential = rendering.Confidential
	return spec
}

// storedSpec describes the model with the documents of a state.
func (m chartModel) storedSpec(ctx context.Context, last *lastRender) bundle.Spec {
	spec := m.specFor(ctx, last.documents, last.Secret, m.values().AllSecrets())
	spec.Unstored = last.Body == nil || last.Partial
	return spec
}

// refreshSpec is storedSpec for a refresh, which parses only the documents that it compares.
func (m chartModel) refreshSpec(ctx context.Context, last *lastRender) bundle.Spec {
	spec := m.storedSpec(ctx, last)
	// Until the chart is rendered, nothing says which of Helm's fields are secret.
	spec.PathsOnly = spec.PathsOnly || m.imported()
	index := sync.OnceValue(func() func(object.Digest) (bundle.Document, bool) {
		body, _ := last.body() // Without it nothing is found, and Documents says why.
		return body.Index()
	})
	spec.Pick = func(_ object.Ref, digest object.Digest) (bundle.Document, bool) {
		document, found := index()(digest)
		if found {
			hideIn(ctx, document, spec.SensitiveIn(document))
		}
		return document, found
	}
	return spec
}

// destroySpec is storedSpec for a destroy.
func (m chartModel) destroySpec(ctx context.Context) (bundle.Spec, error) {
	last, err := openRendered(m.Rendered.ValueString())
	if last.LacksDeleteHook {
		// The other hooks may need that one.
		last.documents = func() (bundle.Documents, error) { return nil, object.ErrNoBody }
	}
	spec := m.storedSpec(ctx, last)
	if m.imported() {
		// The release is still Helm's, and stays.
		spec.Honor = nil
	}
	return spec, err
}
