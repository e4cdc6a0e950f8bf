package lifecycle

import (
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/track"
	"github.com/kubemux/terraform-provider-kubemux/internal/packing"
)

// originNotes stand in last_change from an import or a move until the first apply. If the provider
// dies in that apply, Terraform keeps the old attributes and drops private state. Without a note,
// the live object that state holds would then pass for the last configuration, and lose fields.
//
// They are part of the state format: never reword one.
var originNotes = map[track.State]string{
	track.Imported: "Imported, and not applied yet.",
	track.Moved:    "Moved, and not applied yet.",
}

// NoteOrigin returns last_change as a refresh leaves it.
func NoteOrigin(r Request, lastChange types.String) types.String {
	if !r.Record.Adopted() {
		return lastChange
	}
	return types.StringValue(originNotes[r.Record.State()])
}

// LostOrigin returns the origin that last_change notes, if the record has lost it.
func LostOrigin(r Request, lastChange types.String) track.State {
	if r.Record.Adopted() || r.Record.UID() != "" {
		return ""
	}
	for origin, note := range originNotes {
		if lastChange.ValueString() == note {
			return origin
		}
	}
	return ""
}

// NoteMove marks the state of a resource that has just been moved, since no refresh need follow.
func NoteMove(state packing.State) {
	state["last_change"] = object.JSON(originNotes[track.Moved])
}
