package chartserver

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestHelmPullsWhatWasPublished(t *testing.T) {
	for name, start := range map[string]func(testing.TB) *Server{"repository": NewRepository, "registry": NewRegistry} {
		t.Run(name, func(t *testing.T) {
			server := start(t)
			archive := server.PublishFiles(map[string]string{"Chart.yaml": "{apiVersion: v2, name: shop, version: 0.0.0}"}, "1.2.0")
			if requests := server.Requests(); len(requests) > 0 {
				t.Errorf("publishing made the requests %q", requests)
			}

			home := t.TempDir()
			chart := []string{"shop", "--repo", server.URL}
			if strings.HasPrefix(server.URL, "oci://") {
				chart = []string{server.URL + "/shop", "--plain-http"}
			}
			Helm(t, home, append([]string{"pull", "--destination", home, "--username", server.Username, "--password", server.Password}, chart...)...)
			published, err := os.ReadFile(archive)
			check(t, err)
			pulled, err := os.ReadFile(filepath.Join(home, "shop-1.2.0.tgz"))
			check(t, err)
			if !bytes.Equal(pulled, published) || len(server.Requests()) == 0 {
				t.Errorf("pulled %d bytes of %d, by the requests %q", len(pulled), len(published), server.Requests())
			}
		})
	}
}
