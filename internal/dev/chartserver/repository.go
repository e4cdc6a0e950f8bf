package chartserver

import (
	"crypto/rand"
	"net/http"
	"os"
	"path/filepath"
	"testing"
)

// NewRepository starts an HTTP repository: a file server for the archives and for what helm repo index makes of them.
func NewRepository(t testing.TB) *Server {
	t.Helper()
	s := &Server{t: t, Username: "reader", Password: rand.Text()}
	folder := t.TempDir()
	files := http.StripPrefix("/charts", http.FileServer(http.Dir(folder)))
	address := s.listen(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !s.hasLogin(r) {
			w.Header().Set("WWW-Authenticate", `Basic realm="charts"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		files.ServeHTTP(w, r)
	}))
	s.URL = "http://" + address + "/charts"
	s.store = func(archive string) {
		t.Helper()
		data, err := os.ReadFile(archive)
		check(t, err)
		check(t, os.WriteFile(filepath.Join(folder, filepath.Base(archive)), data, 0o600))
		Helm(t, t.TempDir(), "repo", "index", folder)
	}
	return s
}
