package source

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"go.yaml.in/yaml/v3"
)

// release is what is needed of one version in an index.
type release struct {
	Version string   `json:"version" yaml:"version"`
	Digest  string   `json:"digest"  yaml:"digest"`
	URLs    []string `json:"urls"    yaml:"urls"`
}

// These errors follow the URL of the index.
var (
	errNoIndex      = errors.New("is not the index of a chart repository. Set repository to the URL that helm repo add would take")
	errIndexIsHTML  = errors.New("is an HTML page, not an index. Set repository to the URL that helm repo add would take, and check whether the server wants a login")
	errIndexTooLong = errors.New("has more on this chart than can be read. Set chart to the URL of its archive")
)

// releasesIn returns the versions of one chart. It parses as little as it can: as a tree, an index of 25 MB takes seconds and most of a gigabyte.
func releasesIn(index []byte, chart string) ([]release, error) {
	index = withoutBOM(index)
	if isHTML(index) {
		return nil, errIndexIsHTML
	}
	if json.Valid(index) {
		return releasesInJSON(index, chart)
	}
	excerpt, charts := excerptOf(index, chart)
	if len(charts) > 0 && !slices.Contains(charts, chart) {
		return nil, noSuchChart(chart, charts)
	}
	if releases, err := releasesInYAML(excerpt, chart); err == nil {
		return releases, nil
	}
	// The index is not laid out as Helm writes it, or has aliases.
	return releasesInYAML(index, chart)
}

func releasesInYAML(index []byte, chart string) ([]release, error) {
	if len(index) > maxParsedIndex {
		return nil, errIndexTooLong
	}
	var parsed struct {
		Entries map[string]yaml.Node `yaml:"entries"`
	}
	if yaml.Unmarshal(index, &parsed) != nil || parsed.Entries == nil {
		return nil, errNoIndex
	}
	entry, ok := parsed.Entries[chart]
	if !ok {
		return nil, noSuchChart(chart, slices.Sorted(maps.Keys(parsed.Entries)))
	}
	var releases []release
	if entry.Decode(&releases) != nil {
		return nil, errNoIndex
	}
	return releases, nil
}

// releasesInJSON reads what helm repo index --json writes.
func releasesInJSON(index []byte, chart string) ([]release, error) {
	decoder := json.NewDecoder(bytes.NewReader(index))
	if _, found := skipTo(decoder, "entries"); !found {
		return nil, errNoIndex
	}
	if others, found := skipTo(decoder, chart); !found {
		return nil, noSuchChart(chart, others)
	}
	if start, _ := decoder.Token(); start != json.Delim('[') {
		return nil, errNoIndex
	}
	var releases []release
	for decoder.More() {
		if len(releases) == maxVersions {
			return nil, errIndexTooLong
		}
		var next release
		if decoder.Decode(&next) != nil {
			return nil, errNoIndex
		}
		releases = append(releases, next)
	}
	return releases, nil
}

// skipTo enters an object, and stops before the value of a key. It returns the keys that it has passed.
func skipTo(decoder *json.Decoder, key string) (passed []string, found bool) {
	if start, _ := decoder.Token(); start != json.Delim('{') {
		return nil, false
	}
	var skipped json.RawMessage
	for decoder.More() {
		token, _ := decoder.Token()
		name, _ := token.(string)
		if name == key {
			return passed, true
		}
		if len(passed) < maxVersions {
			passed = append(passed, name)
		}
		if decoder.Decode(&skipped) != nil {
			break
		}
	}
	return passed, false
}

func noSuchChart(chart string, charts []string) error {
	if len(charts) == 0 {
		return errors.New("lists no charts. Check the repository's URL")
	}
	// Those that start alike come first, as the likeliest to be meant.
	slices.SortStableFunc(charts, func(a, b string) int { return commonPrefix(b, chart) - commonPrefix(a, chart) })
	return fmt.Errorf("has no chart of that name. Choose one that exists: %s", someOf(charts))
}

func commonPrefix(a, b string) int {
	length := 0
	for length < min(len(a), len(b)) && a[length] == b[length] {
		length++
	}
	return length
}
