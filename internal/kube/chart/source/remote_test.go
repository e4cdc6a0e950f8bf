package source

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/chartserver"
)

func TestVersionsAreChosenAsByHelm(t *testing.T) {
	archives := map[string]string{}
	for _, version := range []string{"1.2.0", "1.10.0", "1.2.5+build.1", "2.0.0-rc.1", "v0.9.0"} {
		archives[version] = chartserver.Package(t, chartserver.Folder(t, chartFiles("shop", "")), version)
	}
	eachServer(t, func(t *testing.T, server *chartserver.Server, client Client) {
		for _, archive := range archives {
			server.PublishArchive(archive)
		}
		for spec, want := range map[Spec]string{
			{}:                              "1.10.0",
			{Devel: true}:                   "2.0.0-rc.1",
			{Version: ">=1.0", Devel: true}: "1.10.0",
			{Version: ">=1.0.0-0"}:          "2.0.0-rc.1",
			{Version: "2.0.0-rc.1"}:         "2.0.0-rc.1",
			{Version: " 1.2.0"}:             "1.2.0",
			{Version: "v1.2.0"}:             "1.2.0",
			{Version: "0.9.0"}:              "v0.9.0",
			{Version: "v0.9.0"}:             "v0.9.0",
			{Version: "~1.2"}:               "1.2.5+build.1",
			{Version: "1.2"}:                "1.2.5+build.1",
			{Version: "1.2.5+build.1"}:      "1.2.5+build.1",
		} {
			spec.Chart, spec.Repository = "shop", server.URL+"/"
			chart := open(t, client, spec, Known{})
			equal(t, fmt.Sprint(spec), chart.Version, want)
			equal(t, "digest", chart.Digest, digestOf(read(t, archives[want])))
		}
		refused(t, client, Spec{Chart: "shop", Repository: server.URL, Version: "3.0.0"}, `no version matches "3.0.0"`, "2.0.0-rc.1, 1.10.0, 1.2.5+build.1")
		refused(t, client, Spec{Chart: "shop", Repository: server.URL, Version: "newest"}, "neither a version nor a constraint")
		refused(t, client, Spec{Chart: "shoq", Repository: server.URL}, server.URL, "name")
	})
}

func TestOnlyPreReleasesNeedDevel(t *testing.T) {
	_, err := wanted{}.pick([]string{"1.0.0-rc.1"})
	has(t, fmt.Sprint(err), "1.0.0-rc.1", "devel = true")
}

func TestAKnownChartStays(t *testing.T) {
	eachServer(t, func(t *testing.T, server *chartserver.Server, client Client) {
		files := chartFiles("shop", "")
		server.PublishFiles(files, "1.0.0")
		spec := Spec{Chart: "shop", Repository: server.URL}
		known := open(t, client, spec, Known{}).Known
		server.PublishFiles(files, "1.1.0")

		before := len(server.Requests())
		equal(t, "from the cache", open(t, client, spec, known).Known, known)
		changed, err := client.Changed(t.Context(), spec, Known{})
		check(t, err)
		equal(t, "changed", changed, false)
		equal(t, "requests", len(server.Requests()), before)

		equal(t, "after an import", open(t, client, spec, Known{Version: "1.0.0"}).Known, known)
		newer := Spec{Chart: "shop", Repository: server.URL, Version: "~1.1"}
		equal(t, "a version that excludes it", open(t, client, newer, known).Version, "1.1.0")
		_, err = client.Open(t.Context(), spec, Known{Version: "0.9.0"})
		has(t, fmt.Sprint(err), "version 0.9.0", "no longer there", "1.1.0, 1.0.0")

		emptyCache(t)
		equal(t, "without the cache", open(t, client, spec, known).Known, known)
		files["values.yaml"] = "republished: true"
		again := server.PublishFiles(files, "1.0.0")
		emptyCache(t)
		equal(t, "republished", open(t, client, spec, known).Known, Known{Version: "1.0.0", Digest: digestOf(read(t, again))})
	})
}

func TestTheCacheIsNeverNeeded(t *testing.T) {
	eachServer(t, func(t *testing.T, server *chartserver.Server, client Client) {
		archive := read(t, server.PublishFiles(chartFiles("shop", ""), ""))
		spec := Spec{Chart: "shop", Repository: server.URL}
		known := open(t, client, spec, Known{}).Known
		entry := cachePath(known.Digest, ".tgz")
		write(t, entry, string(pack(t, chartYAML("other"))))
		equal(t, "past a damaged entry", open(t, client, spec, known).Known, known)
		equal(t, "the entry is mended", digestOf(read(t, entry)), digestOf(archive))

		t.Setenv("HELM_CACHE_HOME", write(t, filepath.Join(t.TempDir(), "a-file"), ""))
		equal(t, "unwritable", open(t, client, spec, known).Known, known)

		t.Chdir(t.TempDir())
		for _, name := range []string{"HELM_CACHE_HOME", "XDG_CACHE_HOME", "HOME"} {
			t.Setenv(name, "")
		}
		equal(t, "no home", open(t, client, spec, known).Known, known)
		written, err := os.ReadDir(".")
		check(t, err)
		equal(t, "files in the working folder", len(written), 0)
	})
}

func TestOneRunDownloadsEachThingOnce(t *testing.T) {
	eachServer(t, func(t *testing.T, server *chartserver.Server, client Client) {
		server.PublishFiles(chartFiles("shop", ""), "")
		server.PublishFiles(chartFiles("db", ""), "")
		t.Setenv("HELM_CACHE_HOME", write(t, filepath.Join(t.TempDir(), "a-file"), ""))
		client.Downloads = new(Downloads)
		var resources sync.WaitGroup
		for i := range 10 {
			resources.Go(func() {
				if _, err := client.Open(t.Context(), Spec{Chart: []string{"shop", "db"}[i%2], Repository: server.URL}, Known{}); err != nil {
					t.Error(err)
				}
			})
		}
		resources.Wait()
		// A registry first answers each resource with its challenge, which then asks for a token.
		requests := strings.Join(server.Requests(), "\n")
		challenges := strings.Count(requests, "/token")
		want := 3
		if isOCI(server.URL) {
			want = 6 + 2*challenges
		}
		equal(t, requests, len(server.Requests()), want)
	})
}

func TestTheFormsOfAnOCIReference(t *testing.T) {
	home := chartserver.Isolate(t)
	server := chartserver.NewRegistry(t)
	server.PublishFiles(chartFiles("shop", ""), "1.0.0+a")
	server.PublishFiles(chartFiles("shop", ""), "2.0.0")
	shop, client := server.URL+"/shop", clientOf(server)
	pulled := chartserver.Helm(t, home, "pull", shop, "--version", "1.0.0+a", "--plain-http", "-d", home, "--username", server.Username, "--password", server.Password)
	digest := regexp.MustCompile(`sha256:\w+`).FindString(pulled)

	for spec, want := range map[Spec]string{
		{Chart: shop}:                                     "2.0.0",
		{Chart: shop, Version: "<2"}:                      "1.0.0+a",
		{Chart: shop + ":1.0.0_a"}:                        "1.0.0+a",
		{Chart: shop + ":1.0.0+a", Version: "1.0.0+a"}:    "1.0.0+a",
		{Chart: shop + "@" + digest}:                      "1.0.0+a",
		{Chart: shop + ":1.0.0_a@" + digest}:              "1.0.0+a",
		{Chart: shop + ":untagged@" + digest}:             "1.0.0+a",
		{Chart: "shop@" + digest, Repository: server.URL}: "1.0.0+a",
	} {
		equal(t, fmt.Sprint(spec), open(t, client, spec, Known{}).Version, want)
	}
	for spec, cause := range map[Spec]string{
		{Chart: shop + ":2.0.0", Version: "1.0.0"}:           "Remove one of them",
		{Chart: shop + "@" + digest, Version: "2.0.0"}:       "not the one in chart",
		{Chart: shop + ":3.0.0"}:                             "no tag 3.0.0. Choose one that exists: 2.0.0, 1.0.0+a",
		{Chart: shop + "@sha256:abc"}:                        "digest is not valid",
		{Chart: shop + "@sha256:" + strings.Repeat("0", 64)}: "404 Not Found. Check",
		{Chart: shop + ":~1"}:                                "tag is not valid",
		{Chart: server.URL + "/../Shop"}:                     "not a valid name",
	} {
		refused(t, client, spec, cause)
	}

	// Bitnami's index names its charts so.
	index := serve(t, answer(indexOf(shop+":2.0.0")))
	equal(t, "through an index", open(t, client, Spec{Chart: "shop", Repository: index.URL}, Known{}).Version, "2.0.0")
}

func TestTheFormsOfAnHTTPSource(t *testing.T) {
	home := chartserver.Isolate(t)
	server := chartserver.NewRepository(t)
	digest := digestOf(read(t, server.PublishFiles(chartFiles("shop", ""), "")))
	t.Chdir(chartserver.Folder(t, map[string]string{"shop/Chart.yaml": "{name: shop, version: 9.0.0}"}))
	withLogin := strings.Replace(server.URL, "://", "://"+server.Username+":"+server.Password+"@", 1)
	equal(t, "a login in the URL", open(t, Client{}, Spec{Chart: "shop", Repository: withLogin}, Known{}).Digest, digest)
	refused(t, Client{}, Spec{Chart: "named/shop"}, `no repository "named"`, "helm repo add")
	refused(t, Client{}, Spec{Chart: "shop", Repository: "s3://bucket"}, "s3:// is not supported")
	refused(t, clientOf(server), Spec{Chart: "shop", Repository: server.URL + "/elsewhere"}, "index.yaml answered 404", "helm repo add")

	chartserver.Helm(t, home, "repo", "add", "named", server.URL, "--username", server.Username, "--password", server.Password)
	for _, variable := range []string{os.Getenv("HELM_REPOSITORY_CONFIG"), ""} {
		t.Setenv("HELM_REPOSITORY_CONFIG", variable)
		for _, spec := range []Spec{
			{Chart: "named/shop"},
			{Chart: "shop", Repository: "named"},
			{Chart: "named/shop", Repository: "named"},
			{Chart: "shop", Repository: server.URL},
			{Chart: server.URL + "/shop-1.0.0.tgz", Version: "5.0.0"},
		} {
			emptyCache(t)
			equal(t, fmt.Sprint(spec), open(t, Client{}, spec, Known{}).Digest, digest)
		}
	}
}

func TestTheURLsOfAnIndexAreResolved(t *testing.T) {
	for _, each := range [][3]string{
		{"https://a/charts", "x.tgz", "https://a/charts/x.tgz"},
		{"https://a/charts/", "../x.tgz", "https://a/x.tgz"},
		{"https://a/charts?sig=1", "/x.tgz", "https://a/x.tgz?sig=1"},
		{"https://a/", "x.tgz?raw=1", "https://a/x.tgz?raw=1"},
		{"https://a/p/a%2Fb", "x.tgz", "https://a/p/a%2Fb/x.tgz"},
		{"https://a/charts?sig=1", "//b/x.tgz", "https://b/x.tgz"},
		{"https://a/charts?sig=1", "https://b/x.tgz?own=1", "https://b/x.tgz?own=1"},
	} {
		base, err := parseURL(each[0])
		check(t, err)
		resolved, err := resolve(base, each[1])
		equal(t, each[0]+" "+each[1], fmt.Sprint(resolved, err), each[2]+" <nil>")
	}
}
