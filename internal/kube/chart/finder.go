package chart

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"
)

// minDistinct is the length from which a value is not part of another text by chance.
const minDistinct = 5

// finder holds needles by their first bytes, so that a search costs no more for a thousand values than for one.
type finder map[string][]needle

func finderOf(all ...Pins) finder {
	f := finder{}
	for _, pins := range all {
		for _, at := range slices.Sorted(maps.Keys(pins)) {
			for _, each := range needlesOf(at, pins[at]) {
				start := each.text[:min(len(each.text), minDistinct)]
				f[start] = append(f[start], each)
			}
		}
	}
	return f
}

// occurrence is a needle at an offset.
type occurrence struct {
	needle
	at int
}

func (o occurrence) end() int { return o.at + len(o.text) }

// occurrences returns those in a text, in order. None overlaps a longer one.
// A short needle counts only where no letter or digit joins it to other text than a needle's.
func (f finder) occurrences(text string) []occurrence {
	matches := f.matches(text)
	slices.SortStableFunc(matches, func(a, b occurrence) int { return len(b.text) - len(a.text) })
	taken := make([]bool, len(text))
	isJoined := func(at int) bool { return at >= 0 && at < len(text) && !taken[at] && isAlphanumeric(text[at]) }
	var all []occurrence
	for _, each := range matches {
		isChance := len(each.text) < minDistinct && (isJoined(each.at-1) || isJoined(each.end()))
		if isChance || slices.Contains(taken[each.at:each.end()], true) {
			continue
		}
		for at := each.at; at < each.end(); at++ {
			taken[at] = true
		}
		all = append(all, each)
	}
	slices.SortFunc(all, func(a, b occurrence) int { return cmp.Compare(a.at, b.at) })
	return all
}

func (f finder) matches(text string) []occurrence {
	var all []occurrence
	for at := range len(text) {
		for end := at + 1; end <= min(at+minDistinct, len(text)); end++ {
			for _, each := range f[text[at:end]] {
				if strings.HasPrefix(text[at:], each.text) {
					all = append(all, occurrence{each, at})
				}
			}
		}
	}
	return all
}

func isAlphanumeric(character byte) bool {
	return unicode.IsLetter(rune(character)) || unicode.IsDigit(rune(character))
}

// slotsIn returns those whose values a text holds.
func (f finder) slotsIn(text string) map[slot]bool {
	slots := map[slot]bool{}
	for _, each := range f.occurrences(text) {
		slots[each.slot] = true
	}
	return slots
}
