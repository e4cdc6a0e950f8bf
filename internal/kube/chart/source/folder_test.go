package source

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"helm.sh/helm/v4/pkg/chart/v2/loader"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/chartserver"
)

func TestFoldersAndArchivesGiveTheFilesOfHelmsLoader(t *testing.T) {
	files := chartFiles("shop", "")
	for name, text := range map[string]string{
		".helmignore": "*.bak\ndrafts/\n/top.txt\n", "a.bak": "", "drafts/a": "", "top.txt": "", "files/top.txt": "kept",
		"templates/.swap": "", "values.yaml": "\uFEFFa: 1", "a-b": "", "a/b": "", "charts/_old/x": "", "charts/db/Chart.yaml": "{name: db, version: 1.0.0}",
	} {
		files[name] = text
	}
	folder := chartserver.Folder(t, files)
	outside := chartserver.Folder(t, map[string]string{"shared.txt": "shared"})
	check(t, os.Symlink(outside, filepath.Join(folder, "linked")))
	check(t, os.Symlink(filepath.Join(outside, "shared.txt"), filepath.Join(folder, "link.txt")))

	for _, path := range []string{folder, chartserver.Package(t, folder, "")} {
		loaded, err := loader.Load(path)
		check(t, err)
		var want []File
		for _, file := range loaded.Raw {
			want = append(want, File{Name: file.Name, Data: file.Data})
		}
		chart := open(t, Client{}, Spec{Chart: path, Version: "9.9.9"}, Known{})
		equal(t, path, fmt.Sprintf("%q", chart.Files), fmt.Sprintf("%q", want))
		equal(t, "metadata", chart.Name+" "+chart.Version+" "+chart.AppVersion, "shop 1.0.0 7")
	}
}

func TestAFoldersDigestIsThatOfItsNamesAndContents(t *testing.T) {
	folder := chartserver.Folder(t, map[string]string{"Chart.yaml": "{name: a, version: 1.0.0}", "b/c": "d"})
	// printf '10 Chart.yaml 25\n{name: a, version: 1.0.0}3 b/c 1\nd' | sha256sum
	equal(t, "digest", open(t, Client{}, Spec{Chart: folder}, Known{}).Digest, "sha256:4f947a8a0f211aebf5840a79dadd3dd7b91a39ecdc57e46a8ce07b1e9b69984b")
}

func TestChangedSeesWhatOpenSees(t *testing.T) {
	folder := chartserver.Folder(t, chartFiles("shop", ""))
	write(t, filepath.Join(folder, ".helmignore"), "*.bak")
	archive := chartserver.Package(t, folder, "")
	for _, step := range []struct {
		name, path string
		edit       func()
		changed    bool
	}{
		{"an ignored file", folder, func() { write(t, filepath.Join(folder, "a.bak"), "a") }, false},
		{"a new file", folder, func() { write(t, filepath.Join(folder, "a"), "a") }, true},
		{"an edit", folder, func() { write(t, filepath.Join(folder, "a"), "b") }, true},
		{"a rename", folder, func() { check(t, os.Rename(filepath.Join(folder, "a"), filepath.Join(folder, "b"))) }, true},
		{"the same archive", archive, func() {}, false},
		{"another archive", archive, func() { check(t, os.Rename(chartserver.Package(t, folder, ""), archive)) }, true},
	} {
		spec := Spec{Chart: step.path}
		known := open(t, Client{}, spec, Known{}).Known
		step.edit()
		changed, err := Client{}.Changed(t.Context(), spec, known)
		check(t, err)
		equal(t, step.name, changed, step.changed)
		equal(t, step.name+", by Open", open(t, Client{}, spec, known).Digest != known.Digest, step.changed)
	}
	if _, err := (Client{}).Changed(t.Context(), Spec{Chart: folder + "/gone"}, Known{}); err == nil {
		t.Error("a folder that is gone is no error")
	}
}

func TestWhichChartsAreOnDisk(t *testing.T) {
	t.Chdir(chartserver.Folder(t, map[string]string{"shop/Chart.yaml": "", "local/shop/Chart.yaml": ""}))
	const url = "https://charts.invalid"
	for spec, want := range map[Spec]string{
		{Chart: "shop"}:                              "shop",
		{Chart: "local/shop"}:                        "local/shop",
		{Chart: "shop", Repository: "./local/"}:      "./local/shop",
		{Chart: "shop", Repository: "local"}:         "local/shop",
		{Chart: "./shop", Repository: url}:           "./shop",
		{Chart: "./shop", Repository: "named"}:       "./shop",
		{Chart: "shop", Repository: url}:             "",
		{Chart: "shop", Repository: "named"}:         "",
		{Chart: "local/shop", Repository: "oci://a"}: "",
		{Chart: "named/shop"}:                        "",
		{Chart: url + "/shop.tgz"}:                   "",
		{Chart: "gone"}:                              "error",
		{Chart: "./gone"}:                            "error",
		{Chart: "local/gone.tgz"}:                    "error",
		{Chart: "modules/a/gone"}:                    "error",
		{Chart: "shop", Repository: "./gone"}:        "error",
		{Chart: "", Repository: "local"}:             "error",
	} {
		got, err := spec.pathOnDisk()
		if err != nil {
			got = "error"
		}
		equal(t, fmt.Sprint(spec), got, want)
	}
}

func TestABadFolderIsRefused(t *testing.T) {
	for cause, spoil := range map[string]func(folder string){
		"holds the chart's Chart.yaml": func(folder string) { check(t, os.Remove(folder+"/Chart.yaml")) },
		"Chart.yaml is not valid":      func(folder string) { write(t, folder+"/Chart.yaml", "name: [") },
		"is no name":                   func(folder string) { write(t, folder+"/Chart.yaml", "{name: ../shop, version: 1.0.0}") },
		"dependencies is empty":        func(folder string) { write(t, folder+"/requirements.yaml", "dependencies: [null]") },
		"is no version":                func(folder string) { write(t, folder+"/Chart.yaml", "name: shop") },
		"limit of 1 MiB":               func(folder string) { write(t, folder+"/Chart.yaml", strings.Repeat("#\n", maxMetadata)) },
		".helmignore is not valid":     func(folder string) { write(t, folder+"/.helmignore", "**") },
		"loop of symbolic links":       func(folder string) { check(t, os.Symlink(".", folder+"/again")) },
		"not a regular file":           func(folder string) { check(t, os.Symlink(os.DevNull, folder+"/device")) },
		"charts/db.tgz: it is not a":   func(folder string) { write(t, folder+"/charts/db.tgz", "version https://git-lfs") },
		"more than 100 MiB":            func(folder string) { check(t, os.Truncate(write(t, folder+"/large", ""), maxBytes)) },
	} {
		folder := chartserver.Folder(t, chartFiles("shop", ""))
		spoil(folder)
		refused(t, Client{}, Spec{Chart: folder}, cause)
	}
}

func BenchmarkChangedOfSixMegabytes(b *testing.B) {
	files := chartFiles("shop", "")
	for i := range 300 {
		files[fmt.Sprint("templates/", i%20, "/", i)] = strings.Repeat("x", 20_000)
	}
	spec := Spec{Chart: chartserver.Folder(b, files), DependencyUpdate: true}
	for b.Loop() {
		_, err := Client{}.Changed(b.Context(), spec, Known{})
		check(b, err)
	}
}
