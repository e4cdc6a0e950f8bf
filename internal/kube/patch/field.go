package patch

import (
	"slices"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// Field is one value that a patch sets or removes. A nil value is absent.
type Field struct {
	At    Location `json:"at"`
	Value any      `json:"value,omitempty"`
	// Bare says that the patch only wants a mapping or an item to be there, whatever is in it.
	Bare bool `json:"bare,omitempty"`
	// Edited says that the value is a list within which the patch changes something. It does not set the list.
	Edited bool `json:"edited,omitempty"`

	// Before is what was there when the patch first came to the field.
	Before any `json:"before,omitempty"`
	// Unrecorded says that an earlier patch had been there, so that Before is not known.
	Unrecorded bool `json:"unrecorded,omitempty"`

	// Stored is what the server made of the value. Until Verified, that may be an earlier value.
	Stored   any  `json:"stored,omitempty"`
	Verified bool `json:"verified,omitempty"`
	// Defaults are the keys that the server has filled in beside the field, as rollingUpdate beside a strategy's type.
	Defaults map[string]any `json:"defaults,omitempty"`
	// Sharers are the other managers that had a claim on the field when it was written.
	Sharers []string `json:"sharers,omitempty"`
}

// holds reports whether an object needs no write of the field.
func (f Field) holds(o object.Object) bool {
	current := f.At.in(o)
	_, hasGrown := f.grownIn(o)
	return object.Equal(current, f.Value) || f.Bare && current != nil || f.Verified && (object.Equal(current, f.Stored) || hasGrown)
}

// byLocation finds fields by the ids of their locations.
func byLocation(all []Field) map[string]Field {
	found := make(map[string]Field, len(all))
	for _, field := range all {
		found[field.At.id()] = field
	}
	return found
}

// around returns the ids of the locations that have one of the fields beneath them.
func around(all []Field) map[string]bool {
	ids := map[string]bool{}
	for _, field := range all {
		for depth := range field.At {
			ids[field.At[:depth].id()] = true
		}
	}
	return ids
}

// withValues returns the fields that the patch sets, and not those that it removes.
func withValues(all []Field) []Field {
	return slices.DeleteFunc(slices.Clone(all), func(field Field) bool { return field.Value == nil })
}

// withoutCovered leaves out each field of which another says all that it does.
func withoutCovered(all []Field) []Field {
	known, filled := byLocation(all), around(withValues(all))
	return slices.DeleteFunc(slices.Clone(all), func(field Field) bool {
		for depth := range field.At {
			if outer, found := known[field.At[:depth].id()]; found && !outer.Bare {
				return true
			}
		}
		return field.Bare && filled[field.At.id()]
	})
}
