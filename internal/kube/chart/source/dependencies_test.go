package source

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"helm.sh/helm/v4/pkg/chart/loader/archive"
	"helm.sh/helm/v4/pkg/chart/v2/loader"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/chartserver"
)

// subchartsIn returns the subcharts that Helm's loader finds in a chart's files.
func subchartsIn(t *testing.T, chart *Chart) string {
	t.Helper()
	var files []*archive.BufferedFile
	for _, file := range chart.Files {
		files = append(files, &archive.BufferedFile{Name: file.Name, Data: file.Data})
	}
	loaded, err := loader.LoadFiles(files)
	check(t, err)
	var found []string
	for _, dependency := range loaded.Dependencies() {
		found = append(found, dependency.Name()+"-"+dependency.Metadata.Version)
	}
	slices.Sort(found)
	return strings.Join(found, " ")
}

func TestALackingDependencyIsAnError(t *testing.T) {
	files := chartFiles("shop", "dependencies: [{name: db}, {name: cache}, {name: queue}]")
	files["charts/any-name/Chart.yaml"] = "{name: db, version: 1.0.0}"
	files["charts/any-name.tgz"] = string(pack(t, chartYAML("cache")))
	files["charts/_queue/Chart.yaml"] = "{name: queue, version: 1.0.0}"
	folder := chartserver.Folder(t, files)
	refused(t, Client{}, Spec{Chart: folder}, "depends on queue,", "helm dependency build", "dependency_update")
	refused(t, Client{}, Spec{Chart: folder, DependencyUpdate: true}, `dependency "queue"`, "has no repository")

	old := chartserver.Folder(t, map[string]string{"Chart.yaml": "{name: old, version: 1.0.0}", "requirements.yaml": "dependencies: [{name: db}]"})
	refused(t, Client{}, Spec{Chart: old}, "depends on db,")
}

func TestDependenciesAreFetchedIntoMemory(t *testing.T) {
	home := chartserver.Isolate(t)
	repository, registry := chartserver.NewRepository(t), chartserver.NewRegistry(t)
	repository.PublishFiles(chartFiles("db", ""), "1.0.0")
	repository.PublishFiles(chartFiles("db", ""), "2.0.0")
	registry.PublishFiles(chartFiles("cache", ""), "1.0.0")
	chartserver.Helm(t, home, "repo", "add", "named", repository.URL, "--username", repository.Username, "--password", repository.Password)
	library := chartserver.Folder(t, chartFiles("library", ""))
	folder := t.TempDir()
	relative, err := filepath.Rel(folder, library)
	check(t, err)
	write(t, folder+"/Chart.yaml", chartFiles("shop", fmt.Sprintf(`dependencies:
- {name: db, version: ^1, repository: %q}
- {name: db, version: ^2, repository: "@named", alias: second}
- {name: db, version: ^2, repository: "alias:named", alias: third}
- {name: cache, version: ^1, repository: %q}
- {name: library, version: ^1, repository: "file://%s"}`, repository.URL, registry.URL, relative))["Chart.yaml"])
	spec, client := Spec{Chart: folder, DependencyUpdate: true}, clientOf(registry)

	const first = "cache-1.0.0 db-1.0.0 db-2.0.0 library-1.0.0"
	chart := open(t, client, spec, Known{})
	equal(t, "subcharts", subchartsIn(t, chart), first)
	entries, err := os.ReadDir(folder)
	check(t, err)
	equal(t, "files in the folder", len(entries), 1)

	repository.PublishFiles(chartFiles("db", ""), "1.1.0")
	requests := func() int { return len(repository.Requests()) + len(registry.Requests()) }
	before := requests()
	equal(t, "known", subchartsIn(t, open(t, client, spec, chart.Known)), first)
	for _, want := range []bool{false, true} {
		changed, err := client.Changed(t.Context(), spec, chart.Known)
		check(t, err)
		equal(t, "changed", changed, want)
		write(t, library+"/values.yaml", "edited: true")
	}
	equal(t, "requests", requests(), before)
	kept, anew := open(t, client, spec, chart.Known), open(t, client, spec, Known{})
	equal(t, "anew", subchartsIn(t, anew), "cache-1.0.0 db-1.1.0 db-2.0.0 library-1.0.0")
	equal(t, "whether another dependency gives another digest", anew.Digest != kept.Digest, true)
	t.Setenv("HELM_CACHE_HOME", t.TempDir())
	equal(t, "without the cache", subchartsIn(t, open(t, client, spec, chart.Known)), first)
}

func TestALockCountsWhileItFits(t *testing.T) {
	home := chartserver.Isolate(t)
	server := chartserver.NewRepository(t)
	server.PublishFiles(chartFiles("db", ""), "1.0.0")
	chartserver.Helm(t, home, "repo", "add", "named", server.URL, "--username", server.Username, "--password", server.Password)
	needing := func(version string) map[string]string {
		return chartFiles("shop", "dependencies: [{name: db, repository: '@named', version: '"+version+"'}]")
	}
	folder := chartserver.Folder(t, needing("^1"))
	chartserver.Helm(t, home, "dependency", "update", folder)
	server.PublishFiles(chartFiles("db", ""), "1.1.0")
	spec := Spec{Chart: folder, DependencyUpdate: true}

	before := len(server.Requests())
	equal(t, "in charts/", subchartsIn(t, open(t, Client{}, spec, Known{})), "db-1.0.0")
	equal(t, "requests", len(server.Requests()), before)
	check(t, os.RemoveAll(folder+"/charts"))
	equal(t, "locked", subchartsIn(t, open(t, Client{}, spec, Known{})), "db-1.0.0")
	write(t, folder+"/Chart.yaml", needing("^1.1")["Chart.yaml"])
	equal(t, "an outdated lock", subchartsIn(t, open(t, Client{}, spec, Known{})), "db-1.1.0")
	write(t, folder+"/Chart.yaml", needing("^3")["Chart.yaml"])
	refused(t, Client{}, spec, `dependency "db" from @named`, "1.1.0, 1.0.0")
}

func TestOnlyAFolderReadsOtherFolders(t *testing.T) {
	chartserver.Isolate(t)
	library := chartserver.Folder(t, chartFiles("library", ""))
	needing := func(version string) map[string]string {
		return chartFiles("shop", "dependencies: [{name: library, version: "+version+", repository: 'file://"+library+"'}]")
	}
	server := serve(t, answer(pack(t, File{Name: "shop/Chart.yaml", Data: []byte(needing("1.0.0")["Chart.yaml"])})))
	refused(t, Client{}, Spec{Chart: server.URL + "/shop.tgz", DependencyUpdate: true}, "only a chart in a folder")
	refused(t, Client{}, Spec{Chart: chartserver.Folder(t, needing("2.0.0")), DependencyUpdate: true}, "is library 1.0.0, not library 2.0.0")
}
