package source

import (
	"bytes"
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/chartserver"
)

func TestWhichBlockIsForAnAddress(t *testing.T) {
	var client Client
	for _, scope := range []string{
		"https://a.invalid", "https://a.invalid/team/", "https://a.invalid/team/web", "http://plain.invalid:8080", "oci://only.invalid/team",
		"bare.invalid", "oci://two.invalid/x", "oci://two.invalid/y", "oci://docker.io", "oci://127.0.0.1:1", "https://127.0.0.1:2",
	} {
		client.Logins = append(client.Logins, Login{URL: scope})
	}
	for address, want := range map[string]string{
		"https://A.invalid:443/x":          "https://a.invalid",
		"https://a.invalid/team/x":         "https://a.invalid/team/",
		"https://a.invalid/team/web":       "https://a.invalid/team/web",
		"https://a.invalid/team/website":   "https://a.invalid/team/",
		"http://a.invalid/x":               "",
		"http://a.invalid:443/x":           "",
		"https://a.invalid:8443/x":         "",
		"https://sub.a.invalid/x":          "",
		"https://a.invalid.other.invalid/": "",
		"http://plain.invalid:8080/x":      "http://plain.invalid:8080",
		"https://only.invalid/other":       "oci://only.invalid/team",
		"http://only.invalid/team":         "",
		"https://bare.invalid/x":           "bare.invalid",
		"https://two.invalid/z":            "",
		"https://registry-1.docker.io/x":   "oci://docker.io",
		"http://127.0.0.1:1/x":             "oci://127.0.0.1:1",
		"http://127.0.0.1:2/x":             "",
	} {
		parsed, err := url.Parse(address)
		check(t, err)
		equal(t, address, cmp.Or(client.loginByPath(parsed), client.onlyLoginOfHost(parsed), &Login{}).URL, want)
	}
}

func TestOnlyLoopbackMayDoWithoutTLS(t *testing.T) {
	for host, want := range map[string]bool{"127.0.0.1:5000": true, "[::1]:5000": true, "localhost": true, "localhost.invalid": false, "192.0.2.1": false} {
		next := &http.Request{Method: http.MethodGet, URL: &url.URL{Scheme: "http", Host: host}, Header: http.Header{}}
		first := &http.Request{URL: &url.URL{Scheme: "https", Host: host}}
		equal(t, host, isLoopback(next.URL), want)
		equal(t, "a redirect to "+host, checkRegistryRedirect(next, []*http.Request{first}) == nil, want)
	}
}

func TestARefusalSaysWhichBlockToWrite(t *testing.T) {
	eachServer(t, func(t *testing.T, server *chartserver.Server, _ Client) {
		server.PublishFiles(chartFiles("shop", ""), "")
		spec := Spec{Chart: "shop", Repository: server.URL}
		text := refused(t, Client{}, spec, "401 Unauthorized, and there is no login", "registry { url = ")
		advised := strings.Split(text[strings.Index(text, "registry {"):], `"`)[1]
		open(t, Client{Logins: []Login{{advised, server.Username, server.Password}}}, spec, Known{})
		refused(t, Client{Logins: []Login{{advised, server.Username, "wrong"}}}, spec, "401 Unauthorized to the login")
	})
}

func TestALoginDoesNotFollowARedirect(t *testing.T) {
	eachServer(t, func(t *testing.T, server *chartserver.Server, _ Client) {
		archive := read(t, server.PublishFiles(chartFiles("shop", ""), ""))
		// Only its port differs, and it redirects once more.
		storage := serve(t, func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/first" {
				http.Redirect(w, r, "/second", http.StatusFound)
				return
			}
			_, _ = w.Write(archive)
		})
		spec, client := inFrontOf(t, server, func(w http.ResponseWriter, r *http.Request) bool {
			if isArchive(r) {
				http.Redirect(w, r, storage.URL+"/first?signature=1", http.StatusTemporaryRedirect)
			}
			return isArchive(r)
		})
		open(t, client, spec, Known{})
		equal(t, "requests", len(storage.requests()), 2)
		for _, r := range storage.requests() {
			equal(t, "headers of "+r.URL.Path, r.Header.Get("Authorization")+r.Header.Get("Referer"), "")
		}
	})
}

func TestAnotherHostOfTheIndexGetsOnlyWhatIsMeantForIt(t *testing.T) {
	chartserver.Isolate(t)
	last := serve(t, answer(pack(t, chartYAML("shop"))))
	other := serve(t, func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, last.URL, http.StatusFound) })
	index := serve(t, answer(indexOf(other.URL+"/shop.tgz")))
	const entry = "repositories: [{name: named, url: %q, username: helm, password: x, pass_credentials_all: %t}]"
	for name, each := range map[string]struct {
		passAll bool
		logins  []Login
		want    string
	}{
		"Helm's login":         {want: "helm, , "},
		"a block comes first":  {logins: []Login{{index.URL, "block", "x"}}, want: "block, , "},
		"a block of its own":   {logins: []Login{{other.URL, "own", "x"}}, want: "helm, own, "},
		"pass_credentials_all": {passAll: true, want: "helm, helm, "},
		"it passes no block":   {passAll: true, logins: []Login{{index.URL, "block", "x"}}, want: "block, helm, "},
	} {
		write(t, repositoriesPath(), fmt.Sprintf(entry, index.URL, each.passAll))
		open(t, Client{Logins: each.logins}, Spec{Chart: "named/shop"}, Known{})
		var users []string
		for _, server := range []*faulty{index, other, last} {
			requests := server.requests()
			user, _, _ := requests[len(requests)-1].BasicAuth()
			users = append(users, user)
		}
		equal(t, name, strings.Join(users, ", "), each.want)
	}
}

func TestARegistrysLoginComesFromHelmOrDocker(t *testing.T) {
	home := chartserver.Isolate(t)
	server := chartserver.NewRegistry(t)
	server.PublishFiles(chartFiles("shop", ""), "")
	spec := Spec{Chart: server.URL + "/shop"}
	host := strings.Split(server.URL, "/")[2]
	docker := filepath.Join(os.Getenv("DOCKER_CONFIG"), "config.json")
	stored := func(password string) string {
		return fmt.Sprintf(`{"auths": {%q: {"auth": %q}}}`, host, base64.StdEncoding.EncodeToString([]byte(server.Username+":"+password)))
	}

	write(t, docker, stored(server.Password))
	open(t, Client{}, spec, Known{})

	write(t, docker, fmt.Sprintf(`{"credHelpers": {%q: "kubemux-test"}}`, host))
	refused(t, Client{}, spec, docker+" or its credential helper has failed")
	helper := fmt.Sprintf("#!/bin/sh\necho '{\"Username\": %q, \"Secret\": %q}'\n", server.Username, server.Password)
	t.Setenv("PATH", filepath.Dir(write(t, filepath.Join(home, "bin", "docker-credential-kubemux-test"), helper)))
	open(t, Client{}, spec, Known{})

	write(t, docker, stored("wrong"))
	refused(t, Client{}, spec, "401")
	chartserver.Helm(t, home, "registry", "login", host, "--plain-http", "--username", server.Username, "--password", server.Password)
	open(t, Client{}, spec, Known{})

	write(t, os.Getenv("HELM_REGISTRY_CONFIG"), stored("wrong"))
	open(t, clientOf(server), spec, Known{})
}

func TestHelmsTLSSettingsAreUsed(t *testing.T) {
	home := chartserver.Isolate(t)
	archive := pack(t, chartYAML("shop"))
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case len(r.TLS.PeerCertificates) == 0:
			w.WriteHeader(http.StatusForbidden)
		case isArchive(r):
			answer(archive)(w, r)
		default:
			answer(indexOf("shop.tgz"))(w, r)
		}
	}))
	server.TLS = &tls.Config{ClientAuth: tls.RequestClientCert}
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	key, err := x509.MarshalPKCS8PrivateKey(server.TLS.Certificates[0].PrivateKey)
	check(t, err)
	both := append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...)
	file := write(t, filepath.Join(home, "both.pem"), string(both))

	for settings, cause := range map[string]string{
		"certFile: FILE, keyFile: FILE, caFile: FILE":                   "",
		"certFile: FILE, keyFile: FILE, insecure_skip_tls_verify: true": "",
		"certFile: FILE, keyFile: FILE":                                 "Add its authority",
		"caFile: FILE":                                                  "403 Forbidden",
		"caFile: FILE.gone":                                             "cannot use the caFile",
	} {
		write(t, repositoriesPath(), fmt.Sprintf("repositories: [{name: named, url: %q, %s}]", server.URL, strings.ReplaceAll(settings, "FILE", file)))
		if cause == "" {
			open(t, Client{}, Spec{Chart: "named/shop"}, Known{})
		} else {
			refused(t, Client{}, Spec{Chart: "named/shop"}, cause)
		}
	}
}

func TestNoErrorOrLogShowsASecret(t *testing.T) {
	chartserver.Isolate(t)
	var logged bytes.Buffer
	defer log.SetOutput(log.Writer())
	log.SetOutput(&logged)
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch strings.Split(r.URL.Path, "/")[1] {
		case "denied", "v2":
			w.Header().Set("WWW-Authenticate", `Bearer realm="http://`+r.Host+`/denied?key=telltale"`)
			http.Error(w, `{"errors": [{"code": "DENIED", "message": "telltale"}]}`, http.StatusUnauthorized)
		case "failing":
			http.Error(w, "telltale", http.StatusBadGateway)
		case "cut":
			panic(http.ErrAbortHandler)
		case "garbled":
			w.Header().Set("Location", "http://user:telltale@"+r.Host+"/%zz?signature=telltale")
			w.WriteHeader(http.StatusFound)
		default:
			answer(indexOf("http://user:telltale@"+r.Host+"/denied?signature=telltale"))(w, r)
		}
	})
	host := server.Listener.Addr().String()
	write(t, repositoriesPath(), "repositories: [{password: *telltale}]")
	write(t, os.Getenv("HELM_REGISTRY_CONFIG"), fmt.Sprintf(`{"auths": {%q: {"auth": %q}}}`, host, base64.StdEncoding.EncodeToString([]byte("telltale"))))
	specs := []Spec{
		{Chart: "named/shop"},
		{Chart: "oci://" + host + "/shop"},
		{Chart: "oci://user:telltale@" + host + "/shop"},
		{Chart: "http://user:telltale/x@" + host + "/shop.tgz"},
		{Chart: chartserver.Folder(t, chartFiles("shop", "dependencies: [{name: db, repository: 'http://user:telltale@"+host+"/denied'}]")), DependencyUpdate: true},
	}
	for _, path := range []string{"denied", "failing", "cut", "garbled", "index"} {
		address := "http://user:telltale@" + host + "/" + path + "?signature=telltale"
		specs = append(specs, Spec{Chart: "shop", Repository: address}, Spec{Chart: address})
	}
	for _, spec := range specs {
		logged.WriteString(refused(t, Client{RetryTimeout: 50 * time.Millisecond}, spec))
	}
	has(t, logged.String(), "will be tried again")
	if strings.Contains(logged.String(), "telltale") {
		t.Error(logged.String())
	}
}
