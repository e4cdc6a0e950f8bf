package chart

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// A slot is not enough to keep a password. State has no pins at an adoption or after a killed apply, and a new
// version of a chart renames templates and adds calls. So each value is also looked for by its place in the output.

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

// survey looks for some values.
func (r *renderer) survey(ctx context.Context, d *draft, values Pins) (survey, error) {
	s := survey{found: map[part]string{}, visible: map[part]bool{}, disputed: map[slot]bool{}}
	holders := d.holdersOf(finderOf(values))
	last := r.lastVersions(d, holders)
	var unknown []object.Ref
	for _, each := range holders {
		if last[each.key()] == nil || r.Past.FromHelm {
			unknown = append(unknown, each.Ref())
		}
	}
	r.live.prefetch(ctx, unknown)
	for _, each := range holders {
		found, err := r.sightingsOf(ctx, each, last[each.key()])
		if err != nil {
			return s, err
		}
		s.add(each.places, slices.DeleteFunc(found, r.holdsMore), each.Ref().IsSecret())
	}
	return s, nil
}

// maxRenames bounds the pairs of a new and a dropped document that are compared.
const maxRenames = 10_000

// lastVersions returns, by key, what the last body has of each holder. One that is new there may be an object
// under another name: that is so if its places fit only one object that has left, and no other holder's do.
func (r *renderer) lastVersions(d *draft, holders []holder) map[string]object.Object {
	last := map[string]object.Object{}
	var added []holder
	for _, each := range holders {
		if known, found := r.Past.Documents[each.key()]; found {
			last[each.key()] = known.Decode()
		} else {
			added = append(added, each)
		}
	}
	dropped := maps.Clone(r.Past.Documents)
	for _, each := range d.documents {
		delete(dropped, each.key())
	}
	if len(added)*len(dropped) > maxRenames {
		return last
	}
	predecessors, successors := map[string][]string{}, map[string]int{}
	for _, each := range added {
		for key, old := range dropped {
			if old.Ref().GroupKind() == each.Ref().GroupKind() && len(each.sightingsIn(old.Decode())) > 0 {
				predecessors[each.key()] = append(predecessors[each.key()], key)
				successors[key]++
			}
		}
	}
	for key, keys := range predecessors {
		if len(keys) == 1 && successors[keys[0]] == 1 {
			last[key] = dropped[keys[0]].Decode()
		}
	}
	return last
}

// holdsMore reports a sighting that has a known value and more, as a list of values has that has since become shorter.
func (r *renderer) holdsMore(found sighting) bool {
	text := found.read(found.earlier)
	return slices.ContainsFunc(r.pinned.occurrences(text), func(each occurrence) bool {
		return len(each.text) >= minDistinct && each.text != strings.TrimSpace(text) && each.text != text
	})
}

// isPinned reports whether a sighting is of the value that any slot has.
func (r *renderer) isPinned(found sighting) bool {
	text := found.read(found.earlier)
	return slices.ContainsFunc(r.pinned.matches(text), func(each occurrence) bool { return each.text == strings.TrimSpace(text) || each.text == text })
}

func (s survey) add(places []place, found []sighting, inSecret bool) {
	for _, at := range places {
		for _, each := range at.held {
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
func (r *renderer) sightingsOf(ctx context.Context, h holder, last object.Object) ([]sighting, error) {
	inBody := h.sightingsIn(last)
	sighted := partsOf(inBody)
	isOpen := func(each occurrence) bool { return !sighted[each.part()] }
	if !r.Past.FromHelm && !slices.ContainsFunc(h.places, func(at place) bool { return slices.ContainsFunc(at.held, isOpen) }) {
		return inBody, nil
	}
	live, err := r.live.get(ctx, h.Ref())
	inCluster := h.sightingsIn(live)
	if r.Past.FromHelm {
		return firstOf(inCluster, inBody), err
	}
	// Another value in one of the release's own objects is drift, unless it is that of another slot.
	isDrift := func(each sighting) bool {
		_, hasPin := r.Past.Pins[each.slot]
		return hasPin && r.Past.Holds(h.Ref()) && !r.isPinned(each)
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

// recover sets the candidates for the next draft, and reports whether that would be another.
func (r *renderer) recover(ctx context.Context, d *draft) (bool, error) {
	s, err := r.survey(ctx, d, pinsOf(d.Calls))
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
