package source

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/chartserver"
)

// eachServer runs a test with an empty repository and with an empty registry, and a client that has the login.
func eachServer(t *testing.T, test func(*testing.T, *chartserver.Server, Client)) {
	for name, start := range map[string]func(testing.TB) *chartserver.Server{"repository": chartserver.NewRepository, "registry": chartserver.NewRegistry} {
		t.Run(name, func(t *testing.T) {
			chartserver.Isolate(t)
			server := start(t)
			test(t, server, clientOf(server))
		})
	}
}

func clientOf(servers ...*chartserver.Server) Client {
	var client Client
	for _, server := range servers {
		client.Logins = append(client.Logins, Login{URL: server.URL, Username: server.Username, Password: server.Password})
	}
	return client
}

// chartFiles returns a chart at version 1.0.0. more is added to its Chart.yaml.
func chartFiles(name, more string) map[string]string {
	return map[string]string{
		"Chart.yaml":         "apiVersion: v2\nname: " + name + "\nversion: 1.0.0\nappVersion: \"7\"\n" + more,
		"templates/map.yaml": "kind: ConfigMap\napiVersion: v1\nmetadata: {name: {{ .Chart.Name }}-{{ .Chart.Version }} }\n",
	}
}

func open(t *testing.T, client Client, spec Spec, known Known) *Chart {
	t.Helper()
	chart, err := client.Open(t.Context(), spec, known)
	check(t, err)
	return chart
}

// refused expects an error that names the chart and has all the parts, and returns its text.
func refused(t *testing.T, client Client, spec Spec, parts ...string) string {
	t.Helper()
	_, err := client.Open(t.Context(), spec, Known{})
	if err == nil {
		t.Fatalf("%+v was opened", spec)
	}
	has(t, err.Error(), append(parts, fmt.Sprintf("chart %q", displayed(spec.Chart)))...)
	if strings.HasSuffix(err.Error(), ".") {
		t.Errorf("it ends in a full stop: %s", err)
	}
	t.Log(err)
	return err.Error()
}

func has(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in: %s", part, text)
		}
	}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	check(t, err)
	return data
}

func write(t testing.TB, path, text string) string {
	t.Helper()
	check(t, os.MkdirAll(filepath.Dir(path), 0o700))
	check(t, os.WriteFile(path, []byte(text), 0o700))
	return path
}

func emptyCache(t *testing.T) { t.Setenv("HELM_CACHE_HOME", t.TempDir()) }

// pack makes the archives that helm package would not. The names of the files are whole.
func pack(t *testing.T, files ...File) []byte {
	t.Helper()
	return gzipped(t, func(entries *tar.Writer, _ *gzip.Writer) {
		for _, file := range files {
			check(t, entries.WriteHeader(&tar.Header{Name: file.Name, Size: int64(len(file.Data))}))
			_, err := entries.Write(file.Data)
			check(t, err)
		}
		check(t, entries.Close())
	})
}

func gzipped(t *testing.T, fill func(*tar.Writer, *gzip.Writer)) []byte {
	t.Helper()
	var archive bytes.Buffer
	zipper, err := gzip.NewWriterLevel(&archive, gzip.BestSpeed)
	check(t, err)
	fill(tar.NewWriter(zipper), zipper)
	check(t, zipper.Close())
	return archive.Bytes()
}

func chartYAML(name string) File {
	return File{Name: name + "/Chart.yaml", Data: []byte(chartFiles(name, "")["Chart.yaml"])}
}

// faulty is a server that injects a fault, and keeps its requests.
type faulty struct {
	*httptest.Server
	mu   sync.Mutex
	seen []*http.Request
}

func serve(t *testing.T, handler http.HandlerFunc) *faulty {
	server := &faulty{}
	server.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		server.mu.Lock()
		server.seen = append(server.seen, r.Clone(r.Context()))
		server.mu.Unlock()
		handler(w, r)
	}))
	t.Cleanup(server.Close)
	return server
}

func (f *faulty) requests() []*http.Request {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.Clone(f.seen)
}

func answer[T string | []byte](body T) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte(body)) }
}

// indexOf returns an index that has shop 1.0.0 at a URL.
func indexOf(url string) string {
	return fmt.Sprintf("apiVersion: v1\nentries:\n  shop:\n  - version: 1.0.0\n    urls:\n    - %s\n", url)
}
