package chartserver

import (
	"bufio"
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os/exec"
	"strings"
	"testing"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/testcluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/dev/toolchain"
)

// NewRegistry starts an OCI registry, which speaks plain HTTP. It is crane's, which has no logins,
// behind a proxy that trades the login for a token as the public registries do.
func NewRegistry(t testing.TB) *Server {
	t.Helper()
	s := &Server{t: t, Username: "reader", Password: rand.Text()}
	backend := startCrane(t)
	registry := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: backend})
	s.URL = "oci://" + s.listen(s.requireToken(registry)) + "/charts"
	s.store = func(archive string) {
		t.Helper()
		Helm(t, t.TempDir(), "push", archive, "oci://"+backend+"/charts", "--plain-http")
	}
	return s
}

// requireToken follows https://distribution.github.io/distribution/spec/auth/token/
func (s *Server) requireToken(registry http.Handler) http.Handler {
	token := rand.Text()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path == "/token" && s.hasLogin(r):
			_, _ = fmt.Fprintf(w, `{"token": %q}`, token)
		case r.Header.Get("Authorization") == "Bearer "+token:
			registry.ServeHTTP(w, r)
		default:
			w.Header().Set("WWW-Authenticate", fmt.Sprintf(`Bearer realm="http://%s/token",service="charts"`, r.Host))
			w.WriteHeader(http.StatusUnauthorized)
		}
	})
}

// startCrane returns the host and port of a new, empty registry.
func startCrane(t testing.TB) string {
	t.Helper()
	program, err := toolchain.Crane.Find(t.Context())
	check(t, err)
	command := exec.CommandContext(t.Context(), program, "registry", "serve", "--address", "127.0.0.1:0")
	command.Env = []string{"HOME=" + t.TempDir()}
	testcluster.DieWithParent(command)
	log, err := command.StderrPipe()
	check(t, err)
	check(t, command.Start())
	// The test's context has ended by then, and has killed the process.
	t.Cleanup(func() { _ = command.Wait() })

	first, _ := bufio.NewReader(log).ReadString('\n')
	_, port, found := strings.Cut(strings.TrimSpace(first), "serving on port ")
	if !found {
		t.Fatalf("crane did not come up: %s", first)
	}
	// It logs each request, and would block on a full pipe.
	go func() { _, _ = io.Copy(io.Discard, log) }()
	return "127.0.0.1:" + port
}
