package charts

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"helm.sh/helm/v4/pkg/chart/v2/loader"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/chartserver"
)

// subject is a chart under test.
type subject struct {
	name string
	// older and newer are the paths of two releases. They are the same if there is only one.
	older, newer string
	values       string
	// server, if set, is where kubectl_chart gets the releases from.
	server *chartserver.Server
}

// readSubjects reads a folder whose layout is in CONTRIBUTING.md.
func readSubjects(t *testing.T, root string) []subject {
	var all []subject
	for _, entry := range must(os.ReadDir(root))(t) {
		path := must(filepath.Abs(filepath.Join(root, entry.Name())))(t)
		name, isArchive := strings.CutSuffix(entry.Name(), ".tgz")
		switch {
		case isArchive || exists(filepath.Join(path, "Chart.yaml")):
			all = append(all, subject{name: name, older: path, newer: path})
		case exists(path+"/.") && !strings.HasPrefix(name, "."):
			all = append(all, readReleases(t, path))
		}
	}
	if len(all) == 0 {
		t.Fatalf("%s holds no chart. CONTRIBUTING.md has the layout", root)
	}
	return all
}

func readReleases(t *testing.T, path string) subject {
	s := subject{name: filepath.Base(path), older: folderOrArchive(path, "older"), newer: folderOrArchive(path, "chart")}
	if s.newer == "" {
		t.Fatalf("%s holds none of Chart.yaml, chart and chart.tgz. CONTRIBUTING.md has the layout", path)
	}
	if s.older == "" {
		s.older = s.newer
	}
	if values := filepath.Join(path, "values.yaml"); exists(values) {
		s.values = string(must(os.ReadFile(values))(t))
	}
	return s
}

func folderOrArchive(parent, name string) string {
	for _, path := range []string{filepath.Join(parent, name), filepath.Join(parent, name+".tgz")} {
		if exists(path) {
			return path
		}
	}
	return ""
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// identify returns the name and version in a release's Chart.yaml.
func identify(t *testing.T, path string) (name, version string) {
	metadata := must(loader.Load(path))(t).Metadata
	return metadata.Name, metadata.Version
}
