package source

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
)

var errInvalidURL = errors.New("its URL is not valid. Check it, and put any login into a registry block of the provider")

// parseURL does not pass on the error of url.Parse, which quotes the URL with its password.
func parseURL(text string) (*url.URL, error) {
	address, err := url.Parse(text)
	if err != nil || (address.Host == "" && address.Scheme != "file") {
		return nil, errInvalidURL
	}
	return address, nil
}

// originOf returns what a login belongs to: scheme, host and port.
func originOf(address *url.URL) string {
	port := "443"
	if address.Scheme == "http" {
		port = "80"
	}
	return address.Scheme + " " + strings.ToLower(address.Hostname()) + " " + cmp.Or(address.Port(), port)
}

func isLoopback(address *url.URL) bool {
	ip, _ := netip.ParseAddr(address.Hostname())
	return ip.IsLoopback() || strings.EqualFold(address.Hostname(), "localhost")
}

// newTransport takes its proxy from the environment. Its user closes its idle connections.
func newTransport(config *tls.Config) *http.Transport {
	return &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: config, ForceAttemptHTTP2: true}
}

// redirectError is a redirect that is not followed.
type redirectError struct{ reason string }

func (e redirectError) Error() string {
	return "the server redirects " + e.reason + ". Check the address, and whether the server wants a login"
}

// checkRedirect keeps a login from following a redirect to another origin. Go would send it to another port or a subdomain.
func checkRedirect(next *http.Request, via []*http.Request) error {
	if len(via) >= 10 {
		return redirectError{"without end"}
	}
	// It would hold the query of the last URL, which may be signed.
	next.Header.Del("Referer")
	if originOf(next.URL) == originOf(via[0].URL) {
		return nil
	}
	next.Header.Del("Authorization")
	// Only the request for a registry's token is not a GET, and it has the login in its body.
	if next.Method != http.MethodGet {
		return redirectError{"a login to " + next.URL.Host}
	}
	if !isHTTP(next.URL) {
		return redirectError{fmt.Sprintf("to a URL of the kind %q", next.URL.Scheme)}
	}
	return nil
}

// checkRegistryRedirect also keeps a registry from leaving TLS.
func checkRegistryRedirect(next *http.Request, via []*http.Request) error {
	if next.URL.Scheme == "http" && !isLoopback(next.URL) {
		return redirectError{"to " + next.URL.Host + " without TLS"}
	}
	return checkRedirect(next, via)
}
