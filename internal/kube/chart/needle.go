package chart

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// This file reads, from the earlier version of a text, what stood in the place of each generated value. It is pure.

// needle is one way in which a generated value may stand in a text.
type needle struct {
	slot slot
	// isKey tells the key of a certificate from the value itself.
	isKey bool
	text  string
	// read turns what stands in its place into a value.
	read func(string) string
}

func needlesOf(at slot, value Generated) []needle {
	var needles []needle
	for i, text := range []string{value.Text, value.Key} {
		add := func(spelling string, read func(string) string) {
			isKnown := slices.ContainsFunc(needles, func(other needle) bool { return other.text == spelling })
			if spelling != "" && !isKnown {
				needles = append(needles, needle{slot: at, isKey: i == 1, text: spelling, read: read})
			}
		}
		asItIs := func(found string) string { return found }
		add(encoded(text), decoded)
		if isPEM(text) {
			add(strings.TrimSpace(text), func(found string) string { return strings.TrimSpace(found) + "\n" })
			continue
		}
		add(text, asItIs)
		if len(text) >= minDistinct {
			add(strings.ToLower(text), asItIs)
			add(strings.ToUpper(text), asItIs)
			add(strings.ReplaceAll(text, "-", ""), asItIs)
		}
		if bytes := decoded(text); encoded(bytes) == text && len(bytes) >= minDistinct {
			// The value stands in a Secret's data as it is.
			add(bytes, encoded)
		}
	}
	return needles
}

func isPEM(text string) bool { return strings.HasPrefix(text, "-----BEGIN ") }

// sighting is what stood in a needle's place.
type sighting struct {
	needle
	earlier string
}

// sightings goes by the rest of each needle's line, so other lines may differ.
func sightings(earlier, text string, all []occurrence) []sighting {
	switch {
	case len(all) == 0 || earlier == "":
		return nil
	case all[0].text == text:
		return []sighting{{all[0].needle, earlier}}
	}
	found := blockSightings(earlier, text, all)
	earlierLines, lines := strings.Split(earlier, "\n"), strings.Split(text, "\n")
	start := 0
	for number, line := range lines {
		var inLine []occurrence
		for _, each := range all {
			if each.at >= start && each.end() <= start+len(line) {
				inLine = append(inLine, occurrence{each.needle, each.at - start})
			}
		}
		if len(inLine) > 0 {
			found = append(found, lineSightings(earlierLines, lines, number, inLine)...)
		}
		start += len(line) + 1
	}
	return found
}

// blockSightings pairs certificates and keys by their order.
func blockSightings(earlier, text string, all []occurrence) []sighting {
	block := regexp.MustCompile(`(?s)-----BEGIN .*?-----END [A-Z ]+-----`)
	earlierBlocks, blocks := block.FindAllString(earlier, -1), block.FindAllString(text, -1)
	var found []sighting
	for _, each := range all {
		if at := slices.Index(blocks, each.text); at >= 0 && len(blocks) == len(earlierBlocks) {
			found = append(found, sighting{each.needle, earlierBlocks[at]})
		}
	}
	return found
}

// lineSightings pairs the lines that read as one line does, apart from its needles, by their order.
func lineSightings(earlierLines, lines []string, number int, inLine []occurrence) []sighting {
	// Only their lengths part two values that stand side by side.
	for _, sameLength := range []bool{true, false} {
		pattern, err := patternOf(lines[number], inLine, sameLength)
		if err != nil {
			continue
		}
		earlier := matching(earlierLines, pattern)
		if len(earlier) == 0 || len(earlier) != len(matching(lines, pattern)) {
			continue
		}
		parts := pattern.FindStringSubmatch(earlier[len(matching(lines[:number], pattern))])
		found := make([]sighting, len(inLine))
		for i, each := range inLine {
			found[i] = sighting{each.needle, parts[i+1]}
		}
		return found
	}
	return nil
}

func matching(lines []string, pattern *regexp.Regexp) []string {
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return !pattern.MatchString(line) })
}

// patternOf returns a line with a group in place of each needle. It fails for binary data, and for a length over 1,000.
func patternOf(line string, inLine []occurrence, sameLength bool) (*regexp.Regexp, error) {
	var pattern strings.Builder
	done := 0
	for _, each := range inLine {
		// A value of another length must not swallow a setting that has left its line.
		group := "(" + regexp.QuoteMeta(each.text) + `|[\w+/=.$-]+?)`
		if sameLength {
			group = fmt.Sprintf("(.{%d})", utf8.RuneCountInString(each.text))
		}
		pattern.WriteString(regexp.QuoteMeta(line[done:each.at]) + group)
		done = each.end()
	}
	return regexp.Compile("^" + pattern.String() + regexp.QuoteMeta(line[done:]) + "$")
}
