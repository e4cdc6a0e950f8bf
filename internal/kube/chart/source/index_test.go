package source

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/chartserver"
)

func TestEveryLayoutOfAnIndexGivesTheSameReleases(t *testing.T) {
	const want = "[{1.10 abc [a.tgz]}]"
	for name, each := range map[string]struct {
		index string
		// excerpted says that the index need not be parsed whole.
		excerpted bool
	}{
		"as Helm writes it": {"entries:\n  db:\n  - version: 2\n  shop:\n  - digest: abc\n    urls:\n    - a.tgz\n    version: '1.10'\n  web: []\ngenerated: x\n", true},
		"indented lists":    {"---\nentries:\n    \"shop\":\n        -   name: x\n            version: 1.10\n            urls:\n              - a.tgz\n            digest: abc\n", true},
		"CRLF and comments": {"\uFEFFentries:\r\n# a\r\n  shop:\r\n\r\n  -\r\n    version: 1.10 # b\r\n    urls: [a.tgz]\r\n    digest: abc\r\n", true},
		"look-alikes": {"entries:\n  db:\n  - description: |\n      shop:\n      - version: 9\n  shop:\n  - annotations:\n      version: 9\n    dependencies:\n    - name: db\n      version: 9\n" +
			"    description: 'a\n      version: 9'\n    version: 1.10\n    urls:\n    - a.tgz\n    digest: abc\n", true},
		"a quote at the margin": {"entries:\n  db:\n  - description: 'a\n\n'\n  shop:\n  - description: 'a\n\n'\n    version: 1.10\n    urls: [a.tgz]\n    digest: abc\n", true},
		"items in flow style":   {"entries:\n  shop:\n  - {name: shop, version: 1.10, urls: [a.tgz], digest: abc}\n", true},
		"aliases":               {"entries:\n  db:\n  - &a {digest: abc, urls: [a.tgz]}\n  shop:\n  - <<: *a\n    version: 1.10\n", false},
		"flow style":            {"{entries: {shop: [{version: 1.10, urls: [a.tgz], digest: abc}]}}", false},
		"JSON":                  {`{"apiVersion": "v1", "entries": {"db": [{}], "shop": [{"version": "1.10", "urls": ["a.tgz"], "digest": "abc"}]}}`, false},
	} {
		releases, err := releasesIn([]byte(each.index), "shop")
		equal(t, name, fmt.Sprint(releases, err), want+" <nil>")
		excerpt, _ := excerptOf(withoutBOM([]byte(each.index)), "shop")
		releases, _ = releasesInYAML(excerpt, "shop")
		equal(t, name+" is excerpted", fmt.Sprint(releases) == want, each.excerpted)

		_, err = releasesIn([]byte(each.index), "shoq")
		has(t, fmt.Sprint(err), "has no chart of that name. Choose one that exists: shop")
	}
}

func TestWhatIsNoIndexIsRefused(t *testing.T) {
	for index, cause := range map[string]string{
		"":                            "is not the index",
		"Not found":                   "is not the index",
		`{"message": "hello"}`:        "is not the index",
		"entries:\n  shop: 3":         "is not the index",
		"apiVersion: v1\nentries: {}": "lists no charts",
		"<html><body>Sign in":         "is an HTML page",
		"entries:\n  shop:\n" + strings.Repeat("  - version: 1\n", maxParsedIndex/10): "more on this chart than can be read",
		`{"entries": {"shop": [` + strings.Repeat("{},", maxVersions) + "{}]}}":       "more on this chart than can be read",
	} {
		_, err := releasesIn([]byte(index), "shop")
		has(t, fmt.Sprint(err), cause)
	}
}

// largeIndex returns an index of 25 MB, whose versions are as long as Bitnami's.
func largeIndex(charts int) []byte {
	padding := strings.Repeat("      - name: an-image\n        image: r.example/shop/an-image:1.2.3-debian-12-r4\n", 18)
	index := []byte("apiVersion: v1\nentries:\n")
	for chart := range charts {
		index = fmt.Appendf(index, "  chart-%d:\n", chart)
		for version := range 15_000 / charts {
			index = fmt.Appendf(index, "  - annotations:\n      images: |\n%s    digest: %064d\n    name: chart-%d\n", padding, version, chart)
			index = fmt.Appendf(index, "    urls:\n    - https://charts.invalid/chart-%d-1.0.%d.tgz\n    version: 1.0.%[2]d\n", chart, version)
		}
	}
	return index
}

func TestALargeIndexIsNotParsedWhole(t *testing.T) {
	for charts, limit := range map[int]uint64{100: 2 << 20, 1: 80 << 20} {
		index := largeIndex(charts)
		size := allocated(func() {
			releases, err := releasesIn(index, "chart-0")
			check(t, err)
			equal(t, "versions", len(releases), 15_000/charts)
		})
		t.Logf("%d charts in %d bytes: %d bytes allocated", charts, len(index), size)
		if size > limit {
			t.Errorf("with %d charts it allocated %d bytes", charts, size)
		}
	}
}

func TestHelmsOwnIndexesAreRead(t *testing.T) {
	more := "description: " + strings.Repeat("a long text, ", 30) + "\nannotations:\n  changes: |\n    - version: 9\n\n    urls: []\nmaintainers: [{name: a}]"
	archive := chartserver.Package(t, chartserver.Folder(t, chartFiles("shop", more)), "")
	for _, format := range []string{"--json=false", "--json"} {
		chartserver.Helm(t, t.TempDir(), "repo", "index", filepath.Dir(archive), format)
		index := read(t, filepath.Join(filepath.Dir(archive), "index.yaml"))
		equal(t, "JSON", json.Valid(index), format == "--json")
		var whole struct{ Entries map[string][]release }
		check(t, yaml.Unmarshal(index, &whole))
		releases, err := releasesIn(index, "shop")
		check(t, err)
		equal(t, format, fmt.Sprint(releases), fmt.Sprint(whole.Entries["shop"]))
		equal(t, "digest", asDigest(releases[0].Digest), digestOf(read(t, archive)))
	}
}

func BenchmarkALargeIndex(b *testing.B) {
	for _, charts := range []int{100, 1} {
		index := largeIndex(charts)
		b.Run(fmt.Sprint(charts, " charts"), func(b *testing.B) {
			for b.Loop() {
				_, err := releasesIn(index, "chart-0")
				check(b, err)
			}
		})
	}
}
