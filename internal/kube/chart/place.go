package chart

import (
	"strings"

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
		if !object.IsScalar(value) {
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

// textAt gives a list as a line for each item.
func textAt(ref object.Ref, path object.Path, value any) string {
	if items, isList := value.([]any); isList {
		lines := make([]string, len(items))
		for i, item := range items {
			lines[i] = strings.Join(scalarsOf(item), " ")
		}
		return strings.Join(lines, "\n")
	}
	if ref.IsSecret() && path[0].Key == "data" {
		return decoded(object.Text(value))
	}
	return object.Text(value)
}

func scalarsOf(item any) []string {
	var texts []string
	object.Object{"item": item}.Walk(func(_ object.Path, value any) bool {
		if object.IsScalar(value) {
			texts = append(texts, object.Text(value))
		}
		return true
	})
	return texts
}

// lists returns, as places, the lists around the holder's places whose items are only known by their positions.
func (h holder) lists() []place {
	var lists []place
	seen := map[string]bool{}
	for _, each := range h.places {
		path := h.outermostUnnamedList(each.path)
		if path != nil && !seen[path.String()] {
			seen[path.String()] = true
			items, _ := h.object.At(path)
			lists = append(lists, place{path: path, text: textAt(h.Ref(), path, items)})
		}
	}
	return lists
}

// outermostUnnamedList returns nil if each item on the way to a field has a name.
func (h holder) outermostUnnamedList(field object.Path) object.Path {
	for i, step := range field {
		_, hasName := h.object.At(field[:i+1].Key("name"))
		if step.InList && !hasName {
			return field[:i]
		}
	}
	return nil
}

// revision is a place with the text that an earlier object has there.
type revision struct {
	place
	earlier string
}

// revisionsIn reads some of the holder's places in an earlier version of its object, which may be nil.
func (h holder) revisionsIn(earlier object.Object, places []place) []revision {
	if earlier == nil || len(places) == 0 {
		return nil
	}
	// With a blank in each place, a diff pairs the list items and reports every place.
	blanked := h.object.Copy()
	byPath := map[string]place{}
	for _, each := range places {
		blanked.Replace(each.path, "\x00")
		byPath[each.path.String()] = each
	}
	var found []revision
	for _, change := range fields.Diff(earlier.Sendable(), blanked) {
		if at, isPlace := byPath[change.Path.String()]; isPlace && change.Old != nil && change.New != nil {
			found = append(found, revision{place: at, earlier: textAt(h.Ref(), at.path, change.Old)})
		}
	}
	return found
}

func (h holder) sightingsIn(earlier object.Object) []sighting {
	var found []sighting
	for _, each := range h.revisionsIn(earlier, h.places) {
		found = append(found, sightings(each.earlier, each.text, each.held)...)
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
