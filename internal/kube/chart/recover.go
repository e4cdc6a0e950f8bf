package chart

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/cluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/fields"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// A slot is not enough to keep a password. State has no pins at an adoption or after a killed apply, and a new
// version of a chart renames templates and adds calls. So each value is also looked for by its place in the output.

// place is a field that holds generated values.
type place struct {
	path object.Path
	// text is decoded, where it is a Secret's.
	text    string
	needles []needle
}

// placesIn returns those of a document, given its secret fields.
func placesIn(o object.Object, secret object.Patterns, needles []needle) []place {
	var places []place
	var walk func(path object.Path, value any)
	walk = func(path object.Path, value any) {
		switch value := value.(type) {
		case map[string]any:
			for _, key := range slices.Sorted(maps.Keys(value)) {
				walk(path.Key(key), value[key])
			}
		case []any:
			for i, item := range value {
				walk(path.Index(i), item)
			}
		default:
			if !secret.Cover(path) {
				return
			}
			text := textAt(o.Ref(), path, value)
			if held := within(text, needles); len(held) > 0 {
				places = append(places, place{path: path, text: text, needles: held})
			}
		}
	}
	walk(nil, map[string]any(o))
	return places
}

func textAt(ref object.Ref, path object.Path, value any) string {
	if ref.IsSecret() && path[0].Key == "data" {
		return decoded(object.Text(value))
	}
	return object.Text(value)
}

// sightingsIn reads the places of an object in an earlier version of it.
func sightingsIn(earlier, o object.Object, places []place) []sighting {
	// With a blank in each place, a diff pairs the list items and reports every place.
	blanked := o.Copy()
	byPath := map[string]place{}
	for _, each := range places {
		blanked.Replace(each.path, "\x00")
		byPath[each.path.String()] = each
	}
	var found []sighting
	for _, change := range fields.Diff(earlier.Sendable(), blanked) {
		if at, isPlace := byPath[change.Path.String()]; isPlace && change.Old != nil && change.New != nil {
			found = append(found, sightings(textAt(o.Ref(), at.path, change.Old), at.text, at.needles)...)
		}
	}
	return found
}

// survey is what the earlier objects say of the generated values of a draft.
type survey struct {
	// found has the first sighting of each value and key.
	found map[part]string
	// visible has the parts that the output shows.
	visible map[part]bool
	// disputed has the slots of which a Secret holds another value than the draft.
	disputed map[slot]bool
}

type part struct {
	slot  slot
	isKey bool
}

func (n needle) part() part { return part{n.slot, n.isKey} }

// survey looks for some values. Secrets come first, since other objects at most repeat them.
func (r *renderer) survey(ctx context.Context, d *draft, needles []needle) (survey, error) {
	s := survey{found: map[part]string{}, visible: map[part]bool{}, disputed: map[slot]bool{}}
	for _, secrets := range []bool{true, false} {
		for _, each := range d.documents {
			if each.Ref().IsSecret() != secrets || d.secret.paths[each.key()] == nil {
				continue
			}
			o := each.Decode().Sendable()
			places := placesIn(o, d.secret.paths[each.key()], needles)
			found, err := r.sightingsOf(ctx, each, o, places)
			if err != nil {
				return s, err
			}
			s.add(places, slices.DeleteFunc(found, r.holdsMore), secrets)
		}
	}
	return s, nil
}

// holdsMore reports a sighting that has a known value and more, as a list of values has that has since become shorter.
func (r *renderer) holdsMore(found sighting) bool {
	text := found.read(found.earlier)
	for _, pinned := range r.Past.Pins {
		if len(pinned.Text) >= minDistinct && pinned.Text != text && strings.Contains(text, pinned.Text) {
			return true
		}
	}
	return false
}

func (s survey) add(places []place, found []sighting, inSecret bool) {
	for _, at := range places {
		for _, each := range at.needles {
			s.visible[each.part()] = true
		}
	}
	for _, each := range found {
		if _, isKnown := s.found[each.part()]; !isKnown {
			s.found[each.part()] = each.read(each.earlier)
		}
		if inSecret && each.earlier != each.text {
			s.disputed[each.slot] = true
		}
	}
}

// sightingsOf asks the last body, and the cluster for what that lacks. What Helm has applied may since have
// been changed with good reason, so there the cluster comes first.
func (r *renderer) sightingsOf(ctx context.Context, d document, o object.Object, places []place) ([]sighting, error) {
	if len(places) == 0 {
		return nil, nil
	}
	inBody := r.sightingsInLastBody(d, o, places)
	sighted := partsOf(inBody)
	isOpen := func(each needle) bool { return !sighted[each.part()] }
	if !r.Past.FromHelm && !slices.ContainsFunc(places, func(at place) bool { return slices.ContainsFunc(at.needles, isOpen) }) {
		return inBody, nil
	}
	live, err := r.live(ctx, d.Ref())
	inCluster := sightingsIn(live, o, places)
	if r.Past.FromHelm {
		return firstOf(inCluster, inBody), err
	}
	// Another value in one of the release's own objects is drift, unless it is that of another slot.
	isDrift := func(each sighting) bool {
		_, isPinned := r.Past.Pins[each.slot]
		return isPinned && r.Past.Holds(d.Ref()) && !r.Past.Pins.has(Generated{Text: each.read(each.earlier)})
	}
	return firstOf(inBody, slices.DeleteFunc(inCluster, isDrift)), err
}

func partsOf(found []sighting) map[part]bool {
	parts := map[part]bool{}
	for _, each := range found {
		parts[each.part()] = true
	}
	return parts
}

// firstOf adds to some sightings those of other parts.
func firstOf(first, second []sighting) []sighting {
	sighted := partsOf(first)
	return append(first, slices.DeleteFunc(second, func(each sighting) bool { return sighted[each.part()] })...)
}

func (r *renderer) sightingsInLastBody(d document, o object.Object, places []place) []sighting {
	if last, found := r.Past.Documents[d.key()]; found {
		return sightingsIn(last.Decode(), o, places)
	}
	at := slices.IndexFunc(places, func(each place) bool { return each.path.Dotted() == "metadata.name" })
	if at < 0 {
		return nil
	}
	// The name itself is generated. The last body then has the object under another.
	for _, key := range slices.Sorted(maps.Keys(r.Past.Documents)) {
		last := r.Past.Documents[key]
		if last.Ref().GroupKind() == d.Ref().GroupKind() && len(sightings(last.Ref().Name, d.Ref().Name, places[at].needles)) > 0 {
			return sightingsIn(last.Decode(), o, places)
		}
	}
	return nil
}

// live returns nil for an object that is not there.
func (r *renderer) live(ctx context.Context, ref object.Ref) (object.Object, error) {
	found, wasRead := r.read[ref]
	if wasRead {
		return found, nil
	}
	found, err := r.facts.engine.Get(ctx, ref)
	if err != nil && !cluster.LacksKind(err) {
		return nil, err
	}
	r.read[ref] = found
	return found, nil
}

// recover sets the candidates for the next draft, and reports whether that would be another.
func (r *renderer) recover(ctx context.Context, d *draft) (bool, error) {
	var needles []needle
	for _, each := range d.Calls {
		needles = append(needles, needlesOf(each.Slot, each.Value)...)
	}
	s, err := r.survey(ctx, d, needles)
	if err != nil {
		return false, err
	}
	d.disputed = s.disputed
	elsewhere := map[string]bool{}
	for _, text := range s.found {
		elsewhere[text] = true
	}
	isNews := false
	for _, each := range d.Calls {
		found, isFound := s.valueOf(each)
		r.candidates[each.Slot] = []Generated{each.Value}
		switch {
		case isFound && !r.spent[found.Text]:
			isNews = isNews || !r.sighted[each.Slot].has(found) && found != each.Value
			r.sighted[each.Slot] = append(r.sighted[each.Slot], found)
			r.candidates[each.Slot] = []Generated{found, each.Value}
		case each.Value.Keyless && s.visible[part{each.Slot, true}], elsewhere[each.Value.Text] && len(each.Value.Text) >= minDistinct:
			// The chart has come to use a key that nobody has, or the value belongs to a call that has moved.
			r.candidates[each.Slot] = nil
			isNews = true
		}
	}
	return isNews, nil
}

// valueOf returns what was found for a call. A certificate is of no use without its key, if the output has that.
func (s survey) valueOf(made call) (Generated, bool) {
	found := made.Value
	text, hasText := s.found[part{made.Slot, false}]
	key, hasKey := s.found[part{made.Slot, true}]
	found.Text = text
	switch {
	case hasKey:
		found.Key = key
		found.Keyless = false
	case found.Key != "" && text != made.Value.Text:
		found.Keyless = true
	}
	return found, hasText && (!found.Keyless || !s.visible[part{made.Slot, true}])
}

// sighted is what has been found for one slot.
type sighted []Generated

func (s sighted) has(value Generated) bool {
	return slices.ContainsFunc(s, func(other Generated) bool { return other.Text == value.Text })
}
