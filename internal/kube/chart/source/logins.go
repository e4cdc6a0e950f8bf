package source

import (
	"errors"
	"fmt"
	"net/url"
	"strings"
)

// Check reports what is wrong with a login's URL.
func (l Login) Check() error {
	if scopeOf(l.URL) == nil {
		return errors.New(`it is not the address of a repository or registry. Write one such as "https://charts.example.com" or "oci://registry.example.com/shop"`)
	}
	return nil
}

// scopeOf parses the URL of a login or a repository, or returns nil. A bare host is a registry's.
func scopeOf(text string) *url.URL {
	if !isURL(text) {
		text = "oci://" + text
	}
	scope, err := parseURL(text)
	if err != nil || (scope.Scheme != "oci" && !isHTTP(scope)) {
		return nil
	}
	scope.Host = apiHost(scope.Host)
	return scope
}

func isHTTP(address *url.URL) bool { return address.Scheme == "https" || address.Scheme == "http" }

// apiHost returns the host that answers for a registry's name.
func apiHost(host string) string {
	if host == "docker.io" || host == "index.docker.io" {
		return "registry-1.docker.io"
	}
	return host
}

// isOwnHost reports whether a login with that scope may go to an address at all. oci:// stands for the schemes of a registry.
func isOwnHost(scope, address *url.URL) bool {
	if scope == nil {
		return false
	}
	concrete := *scope
	if scope.Scheme == "oci" {
		concrete.Scheme = "https"
		if isLoopback(scope) {
			concrete.Scheme = address.Scheme
		}
	}
	return originOf(&concrete) == originOf(address)
}

// closest returns the item on the address's host whose path is the longest that the address lies in, or nil.
func closest[T any](items []T, urlOf func(T) string, address *url.URL) *T {
	var best *T
	longest := -1
	for i, item := range items {
		scope := scopeOf(urlOf(item))
		if !isOwnHost(scope, address) {
			continue
		}
		folder := strings.TrimSuffix(scope.Path, "/") + "/"
		if strings.HasPrefix(address.Path+"/", folder) && len(folder) > longest {
			best, longest = &items[i], len(folder)
		}
	}
	return best
}

// loginByPath returns the registry block that is closest to an address, or nil.
func (c Client) loginByPath(address *url.URL) *Login {
	return closest(c.Logins, func(login Login) string { return login.URL }, address)
}

// onlyLoginOfHost returns a host's registry block, whatever its path, if it has just one. The helm provider logs in to whole hosts.
func (c Client) onlyLoginOfHost(address *url.URL) *Login {
	var only *Login
	for i, login := range c.Logins {
		if !isOwnHost(scopeOf(login.URL), address) {
			continue
		}
		if only != nil {
			return nil
		}
		only = &c.Logins[i]
	}
	return only
}

// takeLogin removes the login that is written into a URL, and returns it or nil.
func takeLogin(address *url.URL) *Login {
	user := address.User
	if user == nil {
		return nil
	}
	address.User = nil
	password, _ := user.Password()
	return &Login{URL: displayedURL(address), Username: user.Username(), Password: password}
}

// deniedError words a 401 or a 403. block is the url that a registry block needs.
func deniedError(err error, block string, hadLogin bool) error {
	if hadLogin {
		return fmt.Errorf("%w to the login that it was given. Check the chart's name and that login, or give the provider another: registry { url = %q, username = ..., password = ... }", err, block)
	}
	return fmt.Errorf("%w, and there is no login for it. Check the chart's name, or add to the provider: registry { url = %q, username = ..., password = ... }", err, block)
}
