// Package chartserver serves Helm charts to tests, on loopback and behind a login: from an HTTP repository,
// or from an OCI registry. The real helm packages, indexes and pushes them.
//
//	server := chartserver.NewRegistry(t) // or NewRepository
//	server.Publish("testdata/shop", "1.2.0")
//	// repository = server.URL, chart = "shop", and a registry block of server.URL, Username and Password.
package chartserver

import (
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"sync"
	"testing"
)

// Server is a repository or a registry. It ends with its test.
type Server struct {
	// URL is what the argument repository takes: http://127.0.0.1:port/charts or oci://127.0.0.1:port/charts.
	URL string
	// Username and Password are needed for every request. Each server has a password of its own.
	Username, Password string

	t testing.TB
	// store makes an archive available.
	store func(archive string)

	mu       sync.Mutex
	requests []string
}

// Publish packages a chart's folder at a version, or with "" at its own, and serves it.
// It replaces what was published at that version, and returns the path of the archive.
func (s *Server) Publish(folder, version string) string {
	s.t.Helper()
	archive := Package(s.t, folder, version)
	s.store(archive)
	return archive
}

// PublishFiles is Publish for a chart that is given as the contents of its files, by their names.
func (s *Server) PublishFiles(files map[string]string, version string) string {
	s.t.Helper()
	return s.Publish(Folder(s.t, files), version)
}

// PublishArchive serves a chart that is already packaged.
func (s *Server) PublishArchive(archive string) {
	s.t.Helper()
	absolute, err := filepath.Abs(archive)
	check(s.t, err)
	s.store(absolute)
}

// Requests returns every request so far, refused or not, such as "GET /charts/index.yaml". Publishing makes none.
func (s *Server) Requests() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// listen serves a handler on loopback, and returns its host and port.
func (s *Server) listen(handler http.Handler) string {
	listener := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		s.requests = append(s.requests, r.Method+" "+r.URL.Path)
		s.mu.Unlock()
		handler.ServeHTTP(w, r)
	}))
	s.t.Cleanup(listener.Close)
	return listener.Listener.Addr().String()
}

func (s *Server) hasLogin(r *http.Request) bool {
	username, password, _ := r.BasicAuth()
	return username == s.Username && password == s.Password
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
