package legacy

import (
	"bytes"
	"context"
	"encoding/json"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/fields"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/legacy/internal/mapper"
)

// record is what a resource keeps in private state, beside the SDK's own entries. The SDK drops it,
// so each request carries it over. A state from another provider has none until its first apply.
type record struct {
	// Applied is the digest of a replaceable attribute as it was last configured. It tells an edit from drift.
	Applied  string        `json:"kubemux_applied,omitempty"`
	Computed removalRecord `json:"kubemux_computed,omitzero"`
	// WriteOnly marks a Secret that holds write-only values and has no revision.
	// A refresh sees no config, so nothing else tells it to leave those values unread.
	WriteOnly bool            `json:"kubemux_write_only,omitempty"`
	Rewrites  fields.Accepted `json:"kubemux_rewrites,omitzero"`
	Patch     patchRecord     `json:"kubemux_patch,omitzero"`
}

// removalRecord is how a Computed field that leaves the config is removed.
type removalRecord struct {
	// Configured names the Computed fields that the config set at the last apply.
	Configured []string `json:"configured,omitempty"`
	// Removed goes from a plan to its apply.
	Removed []mapper.Place `json:"removed,omitempty"`
}

// patchRecord belongs to a resource that sets a part of an object.
type patchRecord struct {
	// Manager is the field manager of the last write.
	Manager string `json:"manager,omitempty"`
	// Found names the configured taints that another had set already.
	Found []string `json:"found,omitempty"`
}

func recordOf(private []byte) *record {
	r := &record{}
	_ = json.Unmarshal(private, r) // The SDK writes an object, null or nothing.
	return r
}

// into returns private state with this record.
func (r *record) into(private []byte) []byte {
	old, next := object.JSON(recordOf(private)), object.JSON(r)
	if bytes.Equal(old, next) {
		return private
	}
	entries, _ := object.FromJSON(private) // As above.
	before, _ := object.FromJSON(old)
	merged, _ := object.FromJSON(next)
	for key, entry := range entries {
		if before[key] == nil && merged[key] == nil {
			merged[key] = entry
		}
	}
	return object.JSON(merged)
}

type recordKey struct{}

// in carries the record past the SDK.
func (r *record) in(ctx context.Context) context.Context {
	return context.WithValue(ctx, recordKey{}, r)
}

// recordIn returns the record of the request under way.
func recordIn(ctx context.Context) *record {
	if r, found := ctx.Value(recordKey{}).(*record); found {
		return r
	}
	return &record{}
}
