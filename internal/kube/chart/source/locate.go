package source

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

func (s Spec) trimmed() Spec {
	s.Chart = strings.TrimSpace(s.Chart)
	s.Repository = strings.TrimSpace(s.Repository)
	s.Version = strings.TrimSpace(s.Version)
	return s
}

// pathOnDisk returns the folder or archive that a Spec names, or "" if the chart must be fetched.
func (s Spec) pathOnDisk() (string, error) {
	if s.Chart == "" {
		return "", errors.New("it has no name. Set chart to a name, a path or a URL")
	}
	if isURL(s.Chart) || isOCI(s.Repository) {
		return "", nil
	}
	// A bare name is always looked up in the repository, even if a folder has that name too.
	if isURL(s.Repository) && isBareName(s.Chart) {
		return "", nil
	}
	path := s.qualifiedName()
	_, err := os.Stat(path)
	switch {
	case err == nil:
		return path, nil
	case mayBeRepositoryAndChart(path):
		return "", nil
	}
	return "", fmt.Errorf("%w. Correct the path, or set repository if the chart is not on disk", err)
}

// qualifiedName puts a repository that is no URL before the chart's name. As in helm_release,
// the result is a path if that exists, and otherwise a chart in one of Helm's repositories.
func (s Spec) qualifiedName() string {
	if s.Repository == "" || !isBareName(s.Chart) {
		return s.Chart
	}
	return strings.TrimSuffix(s.Repository, "/") + "/" + s.Chart
}

func isURL(text string) bool { return strings.Contains(text, "://") }

func isOCI(text string) bool { return strings.HasPrefix(text, "oci://") }

func isBareName(chart string) bool {
	return !strings.HasPrefix(chart, ".") && !strings.ContainsAny(chart, `/\`)
}

func mayBeRepositoryAndChart(path string) bool {
	return strings.Count(path, "/") == 1 && !strings.HasPrefix(path, ".") && !filepath.IsAbs(path) && !strings.HasSuffix(path, ".tgz")
}

// fetch returns the archive of a chart that is not on disk.
func (c Client) fetch(ctx context.Context, spec Spec, known Known) ([]byte, error) {
	if isURL(spec.Chart) && !isOCI(spec.Chart) {
		// A URL has only one version.
		spec.Version = ""
	}
	if excludes(spec.Version, known.Version) {
		known = Known{}
	}
	if archive, ok := cachedArchive(known.Digest); ok {
		return archive, nil
	}
	want := wanted{version: spec.Version, devel: spec.Devel, known: known}
	switch {
	case isOCI(spec.Chart):
		return c.fromRegistry(ctx, spec.Chart, want)
	case isURL(spec.Chart):
		return c.fromURL(ctx, spec.Chart)
	case isOCI(spec.Repository):
		return c.fromRegistry(ctx, strings.TrimSuffix(spec.Repository, "/")+"/"+spec.Chart, want)
	case isURL(spec.Repository):
		return c.fromRepository(ctx, spec.Repository, spec.Chart, want)
	}
	repository, chart, _ := strings.Cut(spec.qualifiedName(), "/")
	return c.fromNamedRepository(ctx, repository, chart, want)
}
