package patch

import (
	"encoding/base64"
	"slices"

	kjson "k8s.io/apimachinery/pkg/util/json"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// Record is what a patch remembers of its target. The zero Record belongs to a patch that is new.
type Record struct {
	UID string `json:"uid,omitempty"`
	// Digest is that of the patch from which the fields came.
	Digest object.Digest `json:"digest,omitempty"`
	Fields []Field       `json:"fields,omitempty"`
	// Leaving are the fields that have left the patch, until the write that lets go of them has ended.
	Leaving []Field `json:"leaving,omitempty"`
	Made    []Made  `json:"made,omitempty"`
	// Manager is the name under which the object lists the patch's claims.
	Manager string `json:"manager,omitempty"`

	// Adopted says that the patch may have been applied without this record, as before an import.
	Adopted bool `json:"adopted,omitempty"`
	// Unfinished says that the first apply has not succeeded.
	Unfinished bool `json:"unfinished,omitempty"`
	// Pending says that the last apply has not succeeded.
	Pending bool `json:"pending,omitempty"`
	// Drifted says that the last refresh found work to do.
	Drifted bool `json:"drifted,omitempty"`
	// DriftedAt has the paths of the fields that it found changed. It is empty if the object was gone or made anew.
	DriftedAt []string `json:"drifted_at,omitempty"`
}

// Made is a mapping, list or item that the patch made on the way to a field.
type Made struct {
	At Location `json:"at"`
	// Rest is what it held beside the patch's fields: keys, and the server's defaults.
	Rest any `json:"rest,omitempty"`
}

// Encode returns the record as ASCII, which no normalisation of Unicode changes.
func (r Record) Encode() string { return base64.StdEncoding.EncodeToString(object.JSON(r)) }

// Decode is the reverse of Encode. In place of a record that is missing or damaged, it returns that of an import.
func Decode(text string) Record {
	data, err := base64.StdEncoding.DecodeString(text)
	if err != nil {
		return Record{Adopted: true}
	}
	var record Record
	err = kjson.Unmarshal(data, &record)
	if err != nil {
		return Record{Adopted: true}
	}
	return record
}

// IsOf reports whether an object is the one that was patched. One that was restored from a backup has
// another UID, but still has our manager or all that the patch changed.
func (r Record) IsOf(live object.Object) bool {
	if r.UID == live.UID() {
		return true
	}
	changed := slices.DeleteFunc(slices.Clone(r.Fields), func(field Field) bool { return field.Unrecorded || object.Equal(field.Before, field.Value) })
	isLacking := func(field Field) bool { return !field.holds(live) }
	hasManager := slices.ContainsFunc(live.Maps("metadata", "managedFields"), func(entry object.Object) bool { return entry["manager"] == r.Manager })
	return hasManager || len(changed) > 0 && !slices.ContainsFunc(changed, isLacking)
}

// Holds reports whether an object, which may be nil, is the one that was patched and still has the result.
func (r Record) Holds(live object.Object, ignore object.Patterns) bool {
	return live != nil && live.UID() == r.UID && !r.Pending && len(r.Drift(live, ignore)) == 0
}

// Drift returns the paths at which the object that was patched has lost the result.
func (r Record) Drift(live object.Object, ignore object.Patterns) []string {
	if live == nil || live.UID() != r.UID {
		return nil
	}
	var paths []string
	for _, field := range r.Fields {
		if !field.holds(live) && !ignore.Cover(field.At.path(live)) {
			paths = append(paths, field.At.path(live).String())
		}
	}
	return paths
}

// Owned returns the live values of the fields that the patch sets, with the object's identity.
func (r Record) Owned(live object.Object) object.Object {
	owned := addressed(part(live, withValues(r.Fields)), live)
	owned.Remove("metadata", "uid")
	return owned
}
