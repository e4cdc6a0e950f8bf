package chart

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// A loop that writes a password for each user into one text or list gives them out by turn. If a user leaves the
// list or another comes before, each password goes to the next one. This file tells that from an edit.

// ShiftError reports a field whose generated values would go to other items of a list.
type ShiftError struct {
	Ref  object.Ref
	Path object.Path
}

func (e *ShiftError) Error() string {
	return fmt.Sprintf("%s: the chart generates several values in %s, and after this edit they would belong to other items of a list. "+
		"Nothing was changed. Keep the order of the list and add items only at its end, or give the chart the present values", e.Ref, e.Path)
}

// refuseShifts compares each text and each list that holds passwords with the live one.
func (r *renderer) refuseShifts(ctx context.Context, d *draft) error {
	passwords := finderOf(r.Past.Pins.drawnOnly(), pinsOf(d.Calls).drawnOnly())
	holders := d.holdersOf(passwords)
	refs := make([]object.Ref, len(holders))
	for i, each := range holders {
		refs[i] = each.Ref()
	}
	r.live.prefetch(ctx, refs)
	for _, h := range holders {
		live, err := r.live.get(ctx, h.Ref())
		if err != nil {
			return err
		}
		ignored := r.Ignored(h.Document)
		for _, each := range slices.Concat(h.revisionsIn(live, h.places), h.revisionsIn(live, h.lists())) {
			if !ignored.Cover(each.path) && hasShifted(each.earlier, each.text, passwords) {
				return &ShiftError{Ref: h.Ref(), Path: each.path}
			}
		}
	}
	return nil
}

// neighbour is a word between a value and the one before it, or between it and the next.
type neighbour struct {
	word    string
	follows bool
}

// hasShifted reports whether a word that stood beside only one generated value now stands beside only another.
func hasShifted(present, next string, values finder) bool {
	inPresent, inNext := values.occurrences(present), values.occurrences(next)
	unnamed := unnamedByLine(present, inPresent)
	maps.Copy(unnamed, unnamedByLine(next, inNext))
	after := soleNeighbours(next, inNext, unnamed)
	for word, value := range soleNeighbours(present, inPresent, unnamed) {
		if other, stays := after[word]; stays && other != value {
			return true
		}
	}
	return false
}

// soleNeighbours returns the value that each word stands beside, for the words that stand beside only one.
// Only an unnamed value has neighbours on other lines.
func soleNeighbours(text string, all []occurrence, unnamed map[string]bool) map[neighbour]string {
	values := map[neighbour][]string{}
	note := func(between string, follows bool, value string) {
		for _, word := range strings.FieldsFunc(between, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
			values[neighbour{word, follows}] = append(values[neighbour{word, follows}], value)
		}
	}
	for i, each := range all {
		from, to := 0, len(text)
		if i > 0 {
			from = all[i-1].end()
		}
		if i < len(all)-1 {
			to = all[i+1].at
		}
		if !unnamed[each.text] {
			from, to = each.lineIn(text)
		}
		note(text[from:each.at], false, each.text)
		note(text[each.end():to], true, each.text)
	}
	sole := map[neighbour]string{}
	for word, beside := range values {
		if len(slices.Compact(beside)) == 1 {
			sole[word] = beside[0]
		}
	}
	return sole
}

// unnamedByLine returns the values that share a line, or whose line reads like that of another.
func unnamedByLine(text string, all []occurrence) map[string]bool {
	starts, readings := map[int]int{}, map[string]int{}
	lineOf := func(each occurrence) (start int, reading string) {
		start, end := each.lineIn(text)
		return start, text[start:each.at] + "\x00" + text[each.end():end]
	}
	for _, each := range all {
		start, reading := lineOf(each)
		starts[start]++
		readings[reading]++
	}
	unnamed := map[string]bool{}
	for _, each := range all {
		if start, reading := lineOf(each); starts[start] > 1 || readings[reading] > 1 {
			unnamed[each.text] = true
		}
	}
	return unnamed
}

// lineIn returns the bounds of its line.
func (o occurrence) lineIn(text string) (start, end int) {
	rest, _, _ := strings.Cut(text[o.end():], "\n")
	return strings.LastIndexByte(text[:o.at], '\n') + 1, o.end() + len(rest)
}
