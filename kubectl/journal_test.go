package kubectl_test

import (
	"bytes"
	"io"
	"net/http"
	"path"
	"strings"
	"sync"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/testcluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// journal notes the writes that pass a proxy and that the server takes.
type journal struct {
	mu     sync.Mutex
	writes []noted
}

// noted is one write.
type noted struct {
	verb, plural, name string
	// isHook says that the body was that of a hook.
	isHook bool
}

func record(proxy *testcluster.Proxy) *journal {
	j := &journal{}
	proxy.Inject(func(r *http.Request) testcluster.Fault {
		if !isWrite(r) || strings.Contains(r.URL.Path, "/secrets") {
			// Helm keeps its own records in Secrets.
			return nil
		}
		return j.note
	})
	return j
}

func isWrite(r *http.Request) bool { return r.Method != http.MethodGet && !r.URL.Query().Has("dryRun") }

// isBookkeeping recognises a patch of nothing but the provider's marks, or of who owns which field.
func isBookkeeping(r *http.Request, body []byte) bool {
	patch, _ := object.FromJSON(body)
	for _, mark := range object.Marks {
		patch.Remove("metadata", "annotations", mark)
	}
	for _, key := range []string{"managedFields", "resourceVersion", "uid"} {
		patch.Remove("metadata", key)
	}
	rest := string(object.JSON(patch))
	return r.Method == http.MethodPatch && (rest == `{"metadata":{}}` || rest == `{"metadata":{"annotations":{}}}`)
}

// statusWriter remembers a reply's status.
type statusWriter struct {
	http.ResponseWriter
	status int
}

func (s *statusWriter) WriteHeader(status int) {
	s.status = status
	s.ResponseWriter.WriteHeader(status)
}

func (j *journal) note(w http.ResponseWriter, r *http.Request, next http.Handler) {
	body, _ := io.ReadAll(r.Body)
	r.Body = io.NopCloser(bytes.NewReader(body))
	// The entry is made before the client has the reply, so that the order is the client's.
	j.mu.Lock()
	defer j.mu.Unlock()
	reply := &statusWriter{ResponseWriter: w}
	next.ServeHTTP(reply, r)
	if reply.status/100 != 2 || isBookkeeping(r, body) {
		return
	}
	write := noted{verb: "write", plural: path.Base(path.Dir(r.URL.Path)), name: path.Base(r.URL.Path), isHook: bytes.Contains(body, []byte("helm.sh/hook"))}
	switch r.Method {
	case http.MethodDelete:
		write.verb = "delete"
	case http.MethodPost:
		sent, _ := object.FromJSON(body)
		write.plural = write.name
		write.name = sent.Ref().Name + sent.String("metadata", "generateName")
	}
	j.writes = append(j.writes, write)
}

// drain returns the writes since the last call.
func (j *journal) drain() []noted {
	j.mu.Lock()
	defer j.mu.Unlock()
	writes := j.writes
	j.writes = nil
	return writes
}

// take is drain as a text.
func (j *journal) take() string {
	var writes []string
	for _, each := range j.drain() {
		writes = append(writes, each.verb+" "+each.name)
	}
	return strings.Join(writes, ", ")
}
