package source

import (
	"errors"
	"fmt"
)

// docs/reference/limits.md states these limits.
const (
	// maxBytes bounds a download, an archive on disk, and a chart that is unpacked with all its subcharts.
	maxBytes = 100 << 20
	// maxEntries bounds the files and folders of a chart with all its subcharts.
	maxEntries = 50_000
	// maxDepth bounds how deep archives lie within archives.
	maxDepth = 30
	// maxMetadata bounds a Chart.yaml or its like. Parsed, YAML takes many times the memory of its text.
	maxMetadata = 1 << 20
	// maxParsedIndex bounds, for the same reason, the part of an index that is parsed.
	maxParsedIndex = 4 << 20
	// maxVersions bounds the versions of one chart, in an index or as tags.
	maxVersions = 100_000
	// maxManifest is what registries take at most: https://github.com/opencontainers/distribution-spec/blob/v1.1.1/spec.md#pushing-manifests
	maxManifest = 4 << 20
)

var (
	errTooLarge       = errors.New("with its subcharts, it unpacks to more than 100 MiB. Leave large files out of the chart, by its .helmignore")
	errTooManyEntries = errors.New("with its subcharts, it has more than 50,000 files and folders. Leave some out of the chart, by its .helmignore")
)

// budget is what a chart and its subcharts may still take.
type budget struct {
	bytes   int64
	entries int
}

func newBudget() *budget { return &budget{bytes: maxBytes, entries: maxEntries} }

func (b *budget) takeBytes(size int64) error {
	if size > b.bytes {
		return errTooLarge
	}
	b.bytes -= size
	return nil
}

func (b *budget) takeEntry() error {
	if b.entries == 0 {
		return errTooManyEntries
	}
	b.entries--
	return nil
}

func oversized(what string, limit int64) error {
	return fmt.Errorf("%s is larger than the limit of %d MiB. Check that it is the right one", what, limit>>20)
}
