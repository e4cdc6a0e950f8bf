package kubectl

import (
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/track"
)

// Terraform prints the old value of each attribute that changes. So a plan that brings a new mask
// leaves as they are the results that hold what it hides, and the next refresh renders them anew.

// keepUnmaskedResults takes from state what a plan could not change without printing it.
func (m *manifestModel) keepUnmaskedResults(state manifestModel, record *track.Record) {
	if record.Adopted() || state.mask(*m).Digest() == state.mask().Digest() {
		return
	}
	if state.ShowDriftValues.ValueString() == "full" {
		m.Drift = state.Drift
	}
	sameBody := m.sameText(state)
	if sameBody && (m.hidesValues() || len(record.Drifted()) > 0) {
		m.Parsed = state.Parsed
	}
}

// maskedParsed returns yaml_body_parsed under the model's own mask. One that needs no
// more masking keeps its text, which may be another provider's.
func (m manifestModel) maskedParsed() types.String {
	if m.confidential() || m.large() {
		return m.Parsed
	}
	parsed, err := parseManifest(m.Parsed.ValueString())
	if err != nil {
		// A mask may cover the very identity.
		return m.Parsed
	}
	unchanged := object.Text(m.masked(parsed.Object)) == object.Text(map[string]any(parsed.Object))
	if unchanged && !m.hidesValues() {
		return m.Parsed
	}
	rendered, err := m.render(parsed.Object)
	if err != nil {
		return m.Parsed
	}
	return rendered
}
