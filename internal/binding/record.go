package binding

import (
	"encoding/json"
	"time"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/cluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// privateKey is our entry in a resource's private state, which is a JSON object.
// Its value is in base64, since a provider on the plugin framework refuses any other.
const privateKey = "kubemux_cluster"

// record is that entry. It is part of the state format.
type record struct {
	cluster.Identity
	// Patched is visit.Findings.Patched.
	Patched string `json:"patched,omitempty"`
	// Skipped is the time of a refresh that could not look, since the provider block was unknown.
	Skipped time.Time `json:"skipped,omitzero"`
}

// isBound reports whether the record names a cluster.
func (r record) isBound() bool { return r.Address != "" }

// cut takes the record out of private state. The servers within never see it.
func cut(private []byte) (record, []byte) {
	var entries map[string]json.RawMessage
	_ = json.Unmarshal(private, &entries) // It is an object, null or nothing.
	entry, found := entries[privateKey]
	if !found {
		return record{}, private
	}
	// An entry that cannot be read is as good as none.
	var text []byte
	_ = json.Unmarshal(entry, &text)
	var stored record
	_ = json.Unmarshal(text, &stored)
	delete(entries, privateKey)
	if len(entries) == 0 {
		return stored, nil
	}
	return stored, object.JSON(entries)
}

// into is the reverse of cut.
func (r record) into(private []byte) []byte {
	if r == (record{}) {
		return private
	}
	var entries map[string]json.RawMessage
	_ = json.Unmarshal(private, &entries) // As above.
	if entries == nil {
		entries = map[string]json.RawMessage{}
	}
	entries[privateKey] = object.JSON(object.JSON(r))
	return object.JSON(entries)
}
