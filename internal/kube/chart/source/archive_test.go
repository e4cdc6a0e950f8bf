package source

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func onDisk(t *testing.T, archive []byte) Spec {
	return Spec{Chart: write(t, filepath.Join(t.TempDir(), "shop.tgz"), string(archive))}
}

// allocated returns how many bytes a function allocates.
func allocated(run func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	run()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestAnEntryOutsideTheFolderIsRefused(t *testing.T) {
	for _, name := range []string{"../x", "/etc/x", "shop/../x", "shop/a/../../x", "shop//etc/x", `shop\..\x`, `shop/a\..\..\x`, "c:/x", "shop/c:/x", "x"} {
		bad := pack(t, chartYAML("shop"), File{Name: name})
		refused(t, Client{}, onDisk(t, bad), "outside the chart's folder")
		nested := pack(t, chartYAML("web"), File{Name: "web/charts/shop.tgz", Data: bad})
		refused(t, Client{}, onDisk(t, nested), "charts/shop.tgz", "outside the chart's folder")
	}
	for entry, want := range map[string]string{`shop\a\b`: "a/b", "./Chart.yaml": "Chart.yaml", "shop/a/../..b": "..b"} {
		got, err := nameWithinChart(entry)
		check(t, err)
		equal(t, entry, got, want)
	}
}

func TestALargeEntryIsRefusedUnread(t *testing.T) {
	spec := onDisk(t, gzipped(t, func(entries *tar.Writer, _ *gzip.Writer) {
		check(t, entries.WriteHeader(&tar.Header{Name: "shop/large", Size: maxBytes + 1}))
	}))
	if size := allocated(func() { refused(t, Client{}, spec, "more than 100 MiB") }); size > 1<<20 {
		t.Errorf("it allocated %d bytes", size)
	}
}

func TestNestedArchivesCountTogether(t *testing.T) {
	third := pack(t, chartYAML("db"), File{Name: "db/large", Data: make([]byte, maxBytes/3+1)})
	two := []File{chartYAML("shop"), {Name: "shop/charts/a.tgz", Data: third}, {Name: "shop/charts/b.tgz", Data: third}}
	open(t, Client{}, onDisk(t, pack(t, two...)), Known{})
	deeper := File{Name: "shop/charts/web/charts/c.tgz", Data: third}
	refused(t, Client{}, onDisk(t, pack(t, append(two, deeper)...)), "more than 100 MiB")
}

func TestHeadersCountTowardsTheLimit(t *testing.T) {
	archive := pack(t, File{Name: "shop/" + strings.Repeat("x", 500_000)})
	if _, err := unpack(archive, &budget{bytes: 400_000, entries: 10}); !errors.Is(err, errTooLarge) {
		t.Errorf("got %v", err)
	}
}

func TestABadArchiveIsRefused(t *testing.T) {
	good := pack(t, chartYAML("shop"))
	deep := good
	for range maxDepth + 1 {
		deep = pack(t, chartYAML("shop"), File{Name: "shop/charts/shop.tgz", Data: deep})
	}
	many := gzipped(t, func(_ *tar.Writer, stream *gzip.Writer) {
		var header bytes.Buffer
		check(t, tar.NewWriter(&header).WriteHeader(&tar.Header{Name: "shop/a/", Typeflag: tar.TypeDir}))
		_, err := stream.Write(bytes.Repeat(header.Bytes(), maxEntries+1))
		check(t, err)
	})
	for cause, archive := range map[string][]byte{
		"more than 50,000 files": many,
		"more than 30 deep":      deep,
		"is damaged":             good[:len(good)/2],
		"not a gzipped archive":  []byte("replicas: 1"),
		"an HTML page":           []byte("\n<!DOCTYPE html>"),
		"has no Chart.yaml":      pack(t, File{Name: "shop/values.yaml"}),
	} {
		refused(t, Client{}, onDisk(t, archive), cause)
	}
}
