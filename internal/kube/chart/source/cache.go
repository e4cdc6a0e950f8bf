package source

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/notice"
)

// cachePath returns the place of an entry in the cache, or "" if there is no cache or no digest.
// The cache only saves requests, so none of its faults is an error.
func cachePath(digest, extension string) string {
	sum, ok := strings.CutPrefix(asDigest(digest), digestPrefix)
	if !ok {
		return ""
	}
	if home := os.Getenv("HELM_CACHE_HOME"); home != "" {
		return filepath.Join(home, "kubemux", sum+extension)
	}
	home, err := os.UserCacheDir()
	if err != nil {
		return ""
	}
	return filepath.Join(home, "kubemux", "charts", sum+extension)
}

// cachedArchive takes a damaged entry for a missing one.
func cachedArchive(digest string) ([]byte, bool) {
	archive, err := readFile(cachePath(digest, ".tgz"), maxBytes)
	return archive, err == nil && digestOf(archive) == digest
}

// throughCache returns an archive that has the digest, or any if the digest is "". It downloads only what the cache lacks.
func throughCache(ctx context.Context, digest string, download func() ([]byte, error)) ([]byte, error) {
	if archive, ok := cachedArchive(digest); ok {
		return archive, nil
	}
	archive, err := download()
	if err != nil {
		return nil, err
	}
	// A login page has the wrong digest too, but that would not tell the user what to do.
	if isHTML(archive) {
		return nil, notAnArchive(archive)
	}
	if err := verify(archive, digest, "the downloaded archive"); err != nil {
		return nil, err
	}
	store(ctx, cachePath(digestOf(archive), ".tgz"), archive)
	return archive, nil
}

func store(ctx context.Context, path string, data []byte) {
	if path == "" {
		return
	}
	if err := writeAtomically(path, data); err != nil {
		notice.Log(ctx, "WARN", "Cannot write to the cache of charts: %s", err)
	}
}

// writeAtomically lets other runs see the whole file or none. Only its owner can read it, since a chart may be private.
func writeAtomically(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), "partial-")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(file.Name()) }()
	_, err = file.Write(data)
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}
