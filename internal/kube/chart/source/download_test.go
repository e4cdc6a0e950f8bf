package source

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/chartserver"
)

// inFrontOf puts a proxy before a real server. fault returns false to let a request through.
// It returns the chart shop behind it, and a client with the login.
func inFrontOf(t *testing.T, server *chartserver.Server, fault func(http.ResponseWriter, *http.Request) bool) (Spec, Client) {
	behind, err := url.Parse(server.URL)
	check(t, err)
	forward := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: behind.Host})
	proxy := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if !fault(w, r) {
			forward.ServeHTTP(w, r)
		}
	})
	address := behind.Scheme + "://" + proxy.Listener.Addr().String() + behind.Path
	return Spec{Chart: "shop", Repository: address}, Client{Logins: []Login{{address, server.Username, server.Password}}}
}

func isArchive(r *http.Request) bool {
	return strings.HasSuffix(r.URL.Path, ".tgz") || strings.Contains(r.URL.Path, "/blobs/")
}

func TestFaultsOfADownload(t *testing.T) {
	status := func(code int) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(code) }
	}
	brokenOff := func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", "1000")
		_, _ = w.Write([]byte("some"))
	}
	stalled := func(w http.ResponseWriter, r *http.Request) {
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	}
	eachServer(t, func(t *testing.T, server *chartserver.Server, _ Client) {
		digest := digestOf(read(t, server.PublishFiles(chartFiles("shop", ""), "")))
		for name, fault := range map[string]http.HandlerFunc{"503": status(503), "429": status(429), "broken off": brokenOff, "stalled": stalled} {
			emptyCache(t)
			var failed atomic.Bool
			spec, client := inFrontOf(t, server, func(w http.ResponseWriter, r *http.Request) bool {
				fails := isArchive(r) && !failed.Swap(true)
				if fails {
					fault(w, r)
				}
				return fails
			})
			client.RetryTimeout = 400 * time.Millisecond
			equal(t, "after "+name, open(t, client, spec, Known{}).Digest, digest)
			equal(t, "it has failed", failed.Load(), true)
		}

		for cause, fault := range map[string]http.HandlerFunc{
			"400 Bad Request. Check":    status(400),
			"but should have " + digest: answer(pack(t, chartYAML("other"))),
			"an HTML page":              answer("<html>"),
			"limit of 100 MiB": func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Content-Length", fmt.Sprint(maxBytes+1))
			},
			"503 Service Unavailable, at attempt 1": func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Retry-After", "3600")
				w.WriteHeader(http.StatusServiceUnavailable)
			},
		} {
			emptyCache(t)
			var attempts atomic.Int32
			spec, client := inFrontOf(t, server, func(w http.ResponseWriter, r *http.Request) bool {
				if isArchive(r) {
					attempts.Add(1)
					fault(w, r)
				}
				return isArchive(r)
			})
			refused(t, client, spec, cause)
			equal(t, "attempts for "+cause, attempts.Load(), 1)
		}
	})
}

func TestALastingFaultEnds(t *testing.T) {
	chartserver.Isolate(t)
	client := Client{RetryTimeout: 50 * time.Millisecond}
	failing := serve(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) })
	refused(t, client, Spec{Chart: "shop", Repository: failing.URL}, failing.URL+"/index.yaml answered 502", "try again later")
	looping := serve(t, func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, "/again", http.StatusFound) })
	refused(t, Client{}, Spec{Chart: "shop", Repository: looping.URL}, "redirects without end")
	page := serve(t, answer("<html>"))
	refused(t, Client{}, Spec{Chart: "shop", Repository: page.URL}, "is an HTML page, not an index")
	refused(t, Client{}, Spec{Chart: "shop", Repository: strings.Replace(page.URL, "http", "oci", 1)}, "does not answer as an OCI registry")
	refused(t, Client{}, Spec{Chart: "shop", Repository: strings.Replace(page.URL, "http", "https", 1)}, "Write http://")
}

func TestAReplyWithoutEndIsCutOff(t *testing.T) {
	endless := serve(t, func(w http.ResponseWriter, r *http.Request) {
		for r.Context().Err() == nil {
			_, _ = w.Write(make([]byte, 1<<16))
		}
	})
	address, err := parseURL(endless.URL)
	check(t, err)
	_, err = Client{}.get(t.Context(), endless.Client(), request{url: address, limit: 1 << 20})
	has(t, fmt.Sprint(err), "larger than the limit of 1 MiB")
}

func TestASlowDownloadGetsThroughUnchanged(t *testing.T) {
	chartserver.Isolate(t)
	archive := pack(t, chartYAML("shop"))
	slow := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Encoding", "gzip")
		for i := range 10 {
			time.Sleep(50 * time.Millisecond)
			_, _ = w.Write(archive[i*len(archive)/10 : (i+1)*len(archive)/10])
			_ = http.NewResponseController(w).Flush()
		}
	})
	chart := open(t, Client{RetryTimeout: 300 * time.Millisecond}, Spec{Chart: slow.URL + "/shop.tgz"}, Known{})
	equal(t, "digest", chart.Digest, digestOf(archive))
}

func TestAStoppedResourceDoesNotStopTheOthers(t *testing.T) {
	chartserver.Isolate(t)
	archive := pack(t, chartYAML("shop"))
	arrived := make(chan struct{})
	var hung atomic.Bool
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if hung.Swap(true) {
			_, _ = w.Write(archive)
			return
		}
		close(arrived)
		<-r.Context().Done()
	})
	client, spec := Client{Downloads: new(Downloads)}, Spec{Chart: server.URL + "/shop.tgz"}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	stopped := make(chan error)
	go func() {
		_, err := client.Open(ctx, spec, Known{})
		stopped <- err
	}()
	<-arrived
	time.AfterFunc(50*time.Millisecond, cancel)
	open(t, client, spec, Known{})
	if err := <-stopped; !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestAKnownChartStaysWhenItsTagMoves(t *testing.T) {
	chartserver.Isolate(t)
	server := chartserver.NewRegistry(t)
	server.PublishFiles(chartFiles("shop", ""), "1.0.0")
	server.PublishFiles(chartFiles("shop", ""), "2.0.0")
	var latest atomic.Value
	spec, client := inFrontOf(t, server, func(_ http.ResponseWriter, r *http.Request) bool {
		r.URL.Path = strings.Replace(r.URL.Path, "latest", latest.Load().(string), 1)
		return false
	})
	spec.Chart = "shop:latest"
	latest.Store("1.0.0")
	known := open(t, client, spec, Known{}).Known
	latest.Store("2.0.0")
	emptyCache(t)
	equal(t, "known", open(t, client, spec, known).Known, known)
	equal(t, "collected", open(t, client, spec, Known{Version: "1.0.0", Digest: digestOf(nil)}).Version, "2.0.0")
}

func TestWhatElseARegistryMayAnswer(t *testing.T) {
	chartserver.Isolate(t)
	server := chartserver.NewRegistry(t)
	server.PublishFiles(chartFiles("shop", ""), "1.0.0")
	var chartManifest atomic.Value
	image := `{"layers": [{"mediaType": "application/vnd.oci.image.layer.v1.tar+gzip"}]}`
	spec, client := inFrontOf(t, server, func(w http.ResponseWriter, r *http.Request) bool {
		switch strings.TrimPrefix(r.URL.RequestURI(), "/v2/charts/shop/") {
		case "tags/list":
			w.Header().Set("Link", `</v2/charts/shop/tags/list?last=latest>; rel="next"`)
			answer(`{"tags": ["0.1.0", "20240101", "v9.0.0", "latest"]}`)(w, r)
		case "tags/list?last=latest":
			answer(`{"tags": ["1.0.0"]}`)(w, r)
		case "manifests/image", "manifests/" + digestOf([]byte(image)):
			answer(image)(w, r)
		case "manifests/index":
			answer(fmt.Sprintf(`{"manifests": [{"digest": %q}, {"digest": %q}]}`, digestOf([]byte(image)), chartManifest.Load()))(w, r)
		case "manifests/" + digestOf(nil):
			answer(image)(w, r)
		default:
			return false
		}
		return true
	})
	equal(t, "the newest of all pages", open(t, client, spec, Known{}).Version, "1.0.0")
	shop := spec.Repository + "/shop"
	refused(t, client, Spec{Chart: shop + ":image"}, "not a Helm chart")
	refused(t, client, Spec{Chart: shop + "@" + digestOf(nil)}, "manifest has the digest")

	pulled := chartserver.Helm(t, t.TempDir(), "pull", shop+":1.0.0", "--plain-http", "-d", t.TempDir(), "--username", server.Username, "--password", server.Password)
	chartManifest.Store(strings.Fields(pulled[strings.Index(pulled, digestPrefix):])[0])
	equal(t, "within an index", open(t, client, Spec{Chart: shop + ":index"}, Known{}).Version, "1.0.0")
}
