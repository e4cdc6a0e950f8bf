package chart

import (
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/fields"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// This file finds the fields of a document that hold generated values, and pairs them with those of an earlier object.

// place is a field that holds generated values.
type place struct {
	path object.Path
	// text is decoded, where it is a Secret's.
	text string
	held []occurrence
}

// placesIn returns those of a document, given its secret fields.
func placesIn(o object.Object, secret object.Patterns, values finder) []place {
	var places []place
	o.Walk(func(path object.Path, value any) bool {
		switch value.(type) {
		case map[string]any, []any:
			return true
		}
		if !secret.Cover(path) {
			return false
		}
		text := textAt(o.Ref(), path, value)
		if held := values.occurrences(text); len(held) > 0 {
			places = append(places, place{path: path, text: text, held: held})
		}
		return false
	})
	return places
}

func textAt(ref object.Ref, path object.Path, value any) string {
	if ref.IsSecret() && path[0].Key == "data" {
		return decoded(object.Text(value))
	}
	return object.Text(value)
}

// sightingsIn reads the holder's places in an earlier version of its object, which may be nil.
func (h holder) sightingsIn(earlier object.Object) []sighting {
	// With a blank in each place, a diff pairs the list items and reports every place.
	blanked := h.object.Copy()
	byPath := map[string]place{}
	for _, each := range h.places {
		blanked.Replace(each.path, "\x00")
		byPath[each.path.String()] = each
	}
	var found []sighting
	for _, change := range fields.Diff(earlier.Sendable(), blanked) {
		if at, isPlace := byPath[change.Path.String()]; isPlace && change.Old != nil && change.New != nil {
			found = append(found, sightings(textAt(h.Ref(), at.path, change.Old), at.text, at.held)...)
		}
	}
	return found
}

// holder is a document with its places.
type holder struct {
	document
	object object.Object
	places []place
}

// holdersOf returns the documents that hold some values. Secrets come first, since other objects at most repeat them.
func (d *draft) holdersOf(values finder) []holder {
	var secrets, others []holder
	for _, each := range d.documents {
		if d.secret.paths[each.key()] == nil {
			continue
		}
		h := holder{document: each, object: each.Decode().Sendable()}
		h.places = placesIn(h.object, d.secret.paths[each.key()], values)
		switch {
		case len(h.places) == 0:
		case each.Ref().IsSecret():
			secrets = append(secrets, h)
		default:
			others = append(others, h)
		}
	}
	return append(secrets, others...)
}
