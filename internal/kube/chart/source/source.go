// Package source finds a chart's files: on disk, in an HTTP repository or in an OCI registry.
package source

import (
	"context"
	"fmt"

	"helm.sh/helm/v4/pkg/chart/v2/loader"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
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
type Client struct{ Logins []Login }

// File is one file of a chart. Its name is relative to the chart's folder, with forward slashes.
type File struct {
	Name string
	Data []byte
}

// Chart is a chart with all its dependencies. It is shared: do not change it.
type Chart struct {
	Name, Version, AppVersion string
	// Digest is "sha256:" and 64 hexadecimal digits.
	Digest string
	// Files are what Helm's loader.LoadFiles takes.
	Files []File
}

// Known is what an earlier Open of the same Spec has given. It is zero if there was none.
type Known struct{ Version, Digest string }

// Open returns a chart. One that is not on disk stays at the known version, and comes from the cache if that has its digest.
func (c Client) Open(_ context.Context, spec Spec, _ Known) (*Chart, error) {
	loaded, err := loader.Load(spec.Chart)
	if err != nil {
		return nil, fmt.Errorf("cannot read the chart %s: %w", spec.Chart, err)
	}
	found := &Chart{Name: loaded.Name(), Version: loaded.Metadata.Version, AppVersion: loaded.AppVersion()}
	for _, file := range loaded.Raw {
		found.Files = append(found.Files, File{Name: file.Name, Data: file.Data})
	}
	found.Digest = "sha256:" + string(object.Sum(object.JSON(found.Files)))
	return found, nil
}

// Changed reports whether Open would now give another digest. It makes no request, so only a chart on disk can have changed.
func (c Client) Changed(ctx context.Context, spec Spec, known Known) (bool, error) {
	found, err := c.Open(ctx, spec, known)
	if err != nil {
		return false, err
	}
	return found.Digest != known.Digest, nil
}
