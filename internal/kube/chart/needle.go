package chart

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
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
		add(strings.ToLower(text), asItIs)
		add(strings.ToUpper(text), asItIs)
	}
	return needles
}

func isPEM(text string) bool { return strings.HasPrefix(text, "-----BEGIN ") }

// within returns the needles that a text holds, the longest first.
func within(text string, needles []needle) []needle {
	held := slices.DeleteFunc(slices.Clone(needles), func(each needle) bool { return !strings.Contains(text, each.text) })
	slices.SortStableFunc(held, func(a, b needle) int { return len(b.text) - len(a.text) })
	return held
}

// sighting is what stood in a needle's place.
type sighting struct {
	needle
	earlier string
}

// sightings goes by the rest of each needle's line, so other lines may differ.
func sightings(earlier, text string, needles []needle) []sighting {
	needles = within(text, needles)
	switch {
	case len(needles) == 0 || earlier == "":
		return nil
	case needles[0].text == text:
		return []sighting{{needles[0], earlier}}
	}
	found := blockSightings(earlier, text, needles)
	earlierLines, lines := strings.Split(earlier, "\n"), strings.Split(text, "\n")
	for at, line := range lines {
		if held := within(line, needles); len(held) > 0 {
			found = append(found, lineSightings(earlierLines, lines, at, held)...)
		}
	}
	return found
}

// blockSightings pairs certificates and keys by their order.
func blockSightings(earlier, text string, needles []needle) []sighting {
	block := regexp.MustCompile(`(?s)-----BEGIN .*?-----END [A-Z ]+-----`)
	earlierBlocks, blocks := block.FindAllString(earlier, -1), block.FindAllString(text, -1)
	var found []sighting
	for _, each := range needles {
		if at := slices.Index(blocks, each.text); at >= 0 && len(blocks) == len(earlierBlocks) {
			found = append(found, sighting{each, earlierBlocks[at]})
		}
	}
	return found
}

// lineSightings pairs the lines that read as one line does, apart from its needles, by their order.
func lineSightings(earlierLines, lines []string, at int, needles []needle) []sighting {
	// Only their lengths part two values that stand side by side.
	for _, sameLength := range []bool{true, false} {
		pattern, holes := patternOf(lines[at], needles, sameLength)
		if pattern == nil {
			continue
		}
		earlier := matching(earlierLines, pattern)
		if len(earlier) != len(matching(lines, pattern)) || len(earlier) == 0 {
			continue
		}
		parts := pattern.FindStringSubmatch(earlier[len(matching(lines[:at], pattern))])
		found := make([]sighting, len(holes))
		for i, hole := range holes {
			found[i] = sighting{hole, parts[i+1]}
		}
		return found
	}
	return nil
}

func matching(lines []string, pattern *regexp.Regexp) []string {
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return !pattern.MatchString(line) })
}

// patternOf returns a line with a group in place of each needle, and those needles. It is nil for a line that is no text.
func patternOf(line string, needles []needle, sameLength bool) (*regexp.Regexp, []needle) {
	var pattern strings.Builder
	var holes []needle
	for line != "" {
		at := slices.IndexFunc(needles, func(each needle) bool { return strings.HasPrefix(line, each.text) })
		if at < 0 {
			pattern.WriteString(regexp.QuoteMeta(line[:1]))
			line = line[1:]
			continue
		}
		group := "(.+?)"
		if sameLength {
			group = fmt.Sprintf("(.{%d})", len([]rune(needles[at].text)))
		}
		pattern.WriteString(group)
		holes = append(holes, needles[at])
		line = line[len(needles[at].text):]
	}
	compiled, _ := regexp.Compile("^" + pattern.String() + "$") // It also refuses a length over 1,000.
	return compiled, holes
}
