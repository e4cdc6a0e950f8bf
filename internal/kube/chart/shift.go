package chart

import (
	"slices"
	"strings"
	"unicode"
)

// A loop that writes a password for each user into one text gives them out by turn. If a user leaves the
// list or another comes before, each password goes to the next one. This file tells that from an edit. It is pure.

// neighbour is a word between a value and the one before it, or between it and the next.
type neighbour struct {
	word    string
	follows bool
}

// hasShifted reports whether a word that stood beside only one generated value now stands beside only another.
// A value whose line is like no other has been found by that line, and does not count.
func hasShifted(present, next string, values finder) bool {
	all := values.occurrences(present)
	before, after := soleNeighbours(present, all), soleNeighbours(next, values.occurrences(next))
	named := namedByLine(present, all)
	for word, value := range before {
		if other, stays := after[word]; stays && other != value && !named[value] {
			return true
		}
	}
	return false
}

// soleNeighbours returns the value that each word stands beside, for the words that stand beside only one.
func soleNeighbours(text string, all []occurrence) map[neighbour]string {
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

// namedByLine returns the values that are alone on a line which reads like that of no other value.
func namedByLine(text string, all []occurrence) map[string]bool {
	starts, readings := map[int]int{}, map[string]int{}
	lineOf := func(each occurrence) (start int, reading string) {
		start = strings.LastIndexByte(text[:each.at], '\n') + 1
		rest, _, _ := strings.Cut(text[each.end():], "\n")
		return start, text[start:each.at] + "\x00" + rest
	}
	for _, each := range all {
		start, reading := lineOf(each)
		starts[start]++
		readings[reading]++
	}
	named := map[string]bool{}
	for _, each := range all {
		start, reading := lineOf(each)
		named[each.text] = starts[start] == 1 && readings[reading] == 1
	}
	return named
}
