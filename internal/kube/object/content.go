package object

import (
	"encoding/base64"
	"maps"
	"slices"
)

// LastApplied is the annotation in which client-side apply keeps the body it last sent.
const LastApplied = "kubectl.kubernetes.io/last-applied-configuration"

// AppliedFields is the annotation that stands in for LastApplied on a large object.
// It holds the names of the fields that were sent, without their values.
const AppliedFields = "kubemux.io/applied-fields"

// The annotations that say which resources hold an object. Package claims explains them.
const (
	HeldBy    = "kubemux.io/bundle"
	AdoptedBy = "kubemux.io/adopted-by"
	Creating  = "kubemux.io/creating"
	TakenOver = "kubemux.io/taken-over"
	Adding    = "kubemux.io/adding"
	Progress  = "kubemux.io/progress"
)

// PatchedBy is the annotation that lists the field managers of patches whose users chose the name.
const PatchedBy = "kubemux.io/patched-by"

// The annotations of restart_on_change.
const (
	// RestartDue lists the bundles that have yet to restart a workload.
	RestartDue = "kubemux.io/restart-due"
	// RestartedAt is in a pod template.
	RestartedAt = "kubemux.io/restarted-at"
)

// Marks lists those annotations. They are never part of a body.
var Marks = []string{HeldBy, AdoptedBy, Creating, TakenOver, Adding, Progress, PatchedBy, RestartDue, RestartedAt}

// Bookkeeping lists the metadata fields that only the server writes.
var Bookkeeping = []string{
	"uid", "resourceVersion", "generation", "creationTimestamp", "selfLink", "managedFields",
	"deletionTimestamp", "deletionGracePeriodSeconds",
}

// Sendable returns a copy that lacks the server's bookkeeping, and in which a Secret's
// stringData is folded into data. The server never stores stringData, so a key that was
// sent there could be neither compared nor removed.
func (o Object) Sendable() Object {
	if o == nil {
		return nil
	}
	sendable := o.Copy()
	for _, key := range Bookkeeping {
		sendable.Remove("metadata", key)
	}
	sendable.Remove("metadata", "annotations", LastApplied)
	sendable.Remove("metadata", "annotations", AppliedFields)
	for _, mark := range Marks {
		sendable.Remove("metadata", "annotations", mark)
	}
	if len(sendable.Map("metadata", "annotations")) == 0 && o.Map("metadata", "annotations") != nil {
		sendable.Remove("metadata", "annotations")
	}
	if sendable.Ref().IsSecret() {
		sendable.foldStringData()
	}
	return sendable
}

func (o Object) foldStringData() {
	plain := o.Map("stringData")
	for key, value := range plain {
		// Other types stay, for the server to refuse by name.
		if text, ok := value.(string); ok {
			o.Set(base64.StdEncoding.EncodeToString([]byte(text)), "data", key)
			delete(plain, key)
		}
	}
	if plain != nil && len(plain) == 0 {
		o.Remove("stringData")
	}
}

// Content returns a copy that holds what a user could have written: no status and no bookkeeping.
func (o Object) Content() Object {
	content := o.Sendable()
	delete(content, "status")
	return content
}

// SecretValues returns a Secret's values, each in plain text and in base64.
// It returns nothing for other kinds.
func (o Object) SecretValues() []string {
	if !o.Ref().IsSecret() {
		return nil
	}
	values := append(Spellings(o["data"]), Spellings(o["stringData"])...)
	for _, entries := range []Object{o.Map("data"), o.Map("stringData")} {
		for key := range entries {
			// YAML reads an unquoted {text} as a mapping with that key.
			values = slices.AppendSeq(values, maps.Keys(entries.Map(key)))
		}
	}
	return values
}

// Spellings returns every scalar within a value as text, with its base64 encoding and,
// where it is base64 itself, its decoding.
func Spellings(value any) []string {
	var all []string
	switch value := value.(type) {
	case nil:
	case map[string]any:
		for _, item := range value {
			all = append(all, Spellings(item)...)
		}
	case []any:
		for _, item := range value {
			all = append(all, Spellings(item)...)
		}
	default:
		text := Text(value)
		all = append(all, text, base64.StdEncoding.EncodeToString([]byte(text)))
		plain, err := base64.StdEncoding.DecodeString(text)
		if err != nil {
			return all
		}
		all = append(all, string(plain))
	}
	return all
}
