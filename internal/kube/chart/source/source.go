// Package source finds a chart's files: on disk, in an HTTP repository or in an OCI registry.
// It writes only to its cache, and parses of a chart only what names it and its dependencies.
package source

import (
	"context"
	"os"
	"time"
)

// Spec names a chart, as the arguments of helm_release do.
type Spec struct {
	Chart, Repository string
	// Version is exact, a constraint, or "" for the newest. A folder, an archive and a URL have only one.
	Version string
	// Devel lets a pre-release count as the newest.
	Devel bool
	// DependencyUpdate fetches the dependencies that the chart lacks.
	DependencyUpdate bool
}

// Login is for one repository or registry.
type Login struct{ URL, Username, Password string }

// Client fetches charts. Its zero value knows only the logins in Helm's and Docker's files.
type Client struct {
	Logins []Login
	// RetryTimeout is how long a transient fault is retried, and how long a download may stall. Zero means the cluster's default.
	RetryTimeout time.Duration
	// Downloads, if set, lets the calls of one run share what they download.
	Downloads *Downloads
}

// File is one file of a chart. Its name is relative to the chart's folder, with forward slashes.
type File struct {
	Name string
	Data []byte
}

// Chart is a chart with all its dependencies. It is shared: do not change it.
type Chart struct {
	Name, Version, AppVersion string
	// Digest is "sha256:" and 64 hexadecimal digits. It also covers the dependencies that were downloaded.
	Digest string
	// IsFolder says that the files may be edited while the version stays.
	IsFolder bool
	// Known opens this same chart again.
	Known Known
	// Files are what Helm's loader.LoadFiles takes.
	Files []File
}

// Known is what an earlier Open of the same Spec has given. It is zero if there was none. It is part of the state format.
type Known struct {
	Version string `json:"version"`
	// Digest is that of the archive, or of the files on disk.
	Digest string `json:"digest"`
	// Dependencies has those that were downloaded, by their entries in Chart.yaml.
	Dependencies map[string]Known `json:"dependencies,omitempty"`
}

// Open returns a chart. One that is not on disk stays at the known version, and comes from the cache if that has its digest.
func (c Client) Open(ctx context.Context, spec Spec, known Known) (*Chart, error) {
	if c.Downloads == nil {
		c.Downloads = new(Downloads)
	}
	spec = spec.trimmed()
	chart, err := c.open(ctx, spec, known)
	if err != nil {
		return nil, &chartError{spec, err}
	}
	return chart, nil
}

func (c Client) open(ctx context.Context, spec Spec, known Known) (*Chart, error) {
	room := newBudget()
	files, digest, err := c.read(ctx, spec, known, room)
	if err != nil {
		return nil, err
	}
	metadata, err := metadataOf(files)
	if err != nil {
		return nil, err
	}
	chart := &Chart{Name: metadata.Name, Version: metadata.Version, AppVersion: metadata.AppVersion, Digest: digest, Files: files}
	path, _ := spec.pathOnDisk() // It has just been read.
	chart.IsFolder = isFolder(path)
	chart.Known = Known{Version: chart.Version, Digest: digest}
	lacking, err := lackingDependencies(files, metadata, room)
	if err != nil {
		return nil, err
	}
	if len(lacking) == 0 {
		return chart, nil
	}
	if !spec.DependencyUpdate {
		return nil, lackingError(lacking)
	}
	if err := c.addRemoteDependencies(ctx, chart, lacking, known, room); err != nil {
		return nil, err
	}
	return chart, nil
}

// read returns a chart's own files, and their digest.
func (c Client) read(ctx context.Context, spec Spec, known Known, room *budget) ([]File, string, error) {
	path, err := spec.pathOnDisk()
	if err != nil {
		return nil, "", err
	}
	var archive []byte
	switch {
	case path == "":
		archive, err = c.fetch(ctx, spec, known)
	case isFolder(path):
		return readChartFolder(path, spec.DependencyUpdate, room)
	default:
		archive, err = readFile(path, maxBytes)
	}
	if err != nil {
		return nil, "", err
	}
	files, err := unpack(archive, room)
	return files, digestOf(archive), err
}

// Changed reports whether Open would now give another digest. It makes no request, so only a chart on disk can have changed.
func (c Client) Changed(_ context.Context, spec Spec, known Known) (bool, error) {
	spec = spec.trimmed()
	path, err := spec.pathOnDisk()
	if err != nil {
		return false, &chartError{spec, err}
	}
	if path == "" {
		return false, nil
	}
	digest, err := digestOnDisk(path, spec.DependencyUpdate)
	if err != nil {
		return false, &chartError{spec, err}
	}
	return digest != known.Digest, nil
}

func digestOnDisk(path string, dependencyUpdate bool) (string, error) {
	if isFolder(path) {
		_, digest, err := readChartFolder(path, dependencyUpdate, newBudget())
		return digest, err
	}
	archive, err := readFile(path, maxBytes)
	return digestOf(archive), err
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
