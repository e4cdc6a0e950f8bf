package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/notice"
)

// repository is an HTTP server of charts. As a RoundTripper it gives each request, also after a redirect, the login of its own host.
type repository struct {
	client Client
	url    *url.URL
	// inURL is the login that was written into the URL, or nil.
	inURL *Login
	// settings is the entry for it in Helm's repositories, or empty.
	settings helmRepository
	// all are Helm's repositories, which may have a login for another host that this one names.
	all         []helmRepository
	own, others *http.Transport
}

// fromURL returns the archive at a URL.
func (c Client) fromURL(ctx context.Context, address string) ([]byte, error) {
	r, err := c.repositoryAt(ctx, address)
	if err != nil {
		return nil, err
	}
	defer r.close()
	return r.archive(ctx, r.url, "")
}

// fromRepository returns the archive of a chart in the repository at a URL.
func (c Client) fromRepository(ctx context.Context, address, chart string, want wanted) ([]byte, error) {
	r, err := c.repositoryAt(ctx, address)
	if err != nil {
		return nil, err
	}
	defer r.close()
	return r.find(ctx, chart, want)
}

// fromNamedRepository returns the archive of a chart in one of Helm's repositories.
// It reads the repository's own index, not the copy that helm repo update has made.
func (c Client) fromNamedRepository(ctx context.Context, name, chart string, want wanted) ([]byte, error) {
	all, err := helmRepositories()
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(all, func(r helmRepository) bool { return r.Name == name })
	if i < 0 {
		return nil, fmt.Errorf("%s/%s is not on disk, and %s has no repository %q. Correct the path, set repository to a URL, or run helm repo add",
			name, chart, repositoriesPath(), name)
	}
	r, err := c.newRepository(all[i].URL, &all[i], all)
	if err != nil {
		return nil, err
	}
	defer r.close()
	return r.find(ctx, chart, want)
}

func (c Client) repositoryAt(ctx context.Context, address string) (*repository, error) {
	all, err := helmRepositories()
	if err != nil {
		// A URL can do without Helm's files.
		notice.Log(ctx, "WARN", "%s", err)
	}
	return c.newRepository(address, nil, all)
}

// newRepository looks for the settings among all of Helm's repositories, unless they are given.
func (c Client) newRepository(text string, settings *helmRepository, all []helmRepository) (*repository, error) {
	address, err := parseURL(text)
	if err != nil {
		return nil, err
	}
	if !isHTTP(address) {
		return nil, unsupportedScheme(address)
	}
	address.Path = cmp.Or(address.Path, "/")
	settings = cmp.Or(settings, closestRepository(all, address), &helmRepository{})
	own, others, err := settings.tlsConfigs()
	if err != nil {
		return nil, err
	}
	r := &repository{client: c, url: address, settings: *settings, all: all, own: newTransport(own), others: newTransport(others)}
	r.inURL = takeLogin(address)
	return r, nil
}

func closestRepository(all []helmRepository, address *url.URL) *helmRepository {
	return closest(all, func(r helmRepository) string { return r.URL }, address)
}

func unsupportedScheme(address *url.URL) error {
	return fmt.Errorf("%s:// is not supported. Use https://, http://, oci:// or a plain path, after helm pull if need be", address.Scheme)
}

func (r *repository) close() {
	r.own.CloseIdleConnections()
	r.others.CloseIdleConnections()
}

// find looks a chart up in the index, and returns its archive.
func (r *repository) find(ctx context.Context, chart string, want wanted) ([]byte, error) {
	address := r.url.JoinPath("index.yaml")
	index, err := r.client.Downloads.once(ctx, r.keyOf(address), func() ([]byte, error) {
		return r.get(ctx, request{url: address, limit: maxBytes}, "Set repository to the URL that helm repo add would take")
	})
	if err != nil {
		return nil, err
	}
	releases, err := releasesIn(index, chart)
	if err != nil {
		return nil, fmt.Errorf("%s %w", displayedURL(address), err)
	}
	chosen, err := choose(releases, want)
	if err != nil {
		return nil, err
	}
	if isOCI(chosen.URLs[0]) {
		// The registry's manifest has the digest to check.
		return r.client.fromRegistry(ctx, chosen.URLs[0], wanted{known: Known{Version: chosen.Version}})
	}
	location, err := resolve(r.url, chosen.URLs[0])
	if err != nil {
		return nil, err
	}
	return r.archive(ctx, location, asDigest(chosen.Digest))
}

func choose(releases []release, want wanted) (release, error) {
	releases = slices.DeleteFunc(releases, func(r release) bool { return len(r.URLs) == 0 })
	versions := make([]string, len(releases))
	for i, r := range releases {
		versions[i] = r.Version
	}
	version, err := want.pick(versions)
	if err != nil {
		return release{}, err
	}
	return releases[slices.Index(versions, version)], nil
}

// resolve makes a URL of the index absolute. As in Helm, a relative one gets the repository's query, which may be its signature.
func resolve(base *url.URL, text string) (*url.URL, error) {
	reference, err := url.Parse(text)
	if err != nil {
		return nil, errors.New("the index has no valid URL for this version. Tell the chart's publisher")
	}
	resolved := base.JoinPath("index.yaml").ResolveReference(reference)
	if !isHTTP(resolved) {
		return nil, unsupportedScheme(resolved)
	}
	if reference.Host == "" {
		resolved.RawQuery = cmp.Or(base.RawQuery, reference.RawQuery)
	}
	return resolved, nil
}

func (r *repository) archive(ctx context.Context, address *url.URL, digest string) ([]byte, error) {
	return r.client.Downloads.once(ctx, r.keyOf(address)+" "+digest, func() ([]byte, error) {
		return throughCache(ctx, digest, func() ([]byte, error) {
			return r.get(ctx, archiveRequest(address), "Check the chart's address and version")
		})
	})
}

// keyOf names a download within a run. A server may show each user other charts.
func (r *repository) keyOf(address *url.URL) string {
	login := cmp.Or(r.loginFor(address, true), &Login{})
	return fmt.Sprintf("%q %q %q", address, login.Username, login.Password)
}

func (r *repository) get(ctx context.Context, what request, ifMissing string) ([]byte, error) {
	answer, err := r.client.get(ctx, &http.Client{Transport: r, CheckRedirect: checkRedirect}, what)
	if hasStatus(err, http.StatusNotFound) {
		return nil, fmt.Errorf("%w. %s", err, ifMissing)
	}
	if status, ok := errors.AsType[*statusError](err); ok && isDenied(err) {
		hadLogin := r.loginFor(status.url, originOf(status.url) == originOf(what.url)) != nil
		return nil, deniedError(err, r.blockFor(status.url), hadLogin)
	}
	return answer.data, err
}

// blockFor returns the url of a registry block that would cover an address.
func (r *repository) blockFor(address *url.URL) string {
	if originOf(address) == originOf(r.url) {
		return displayedURL(r.url)
	}
	return address.Scheme + "://" + address.Host
}

func (r *repository) RoundTrip(outgoing *http.Request) (*http.Response, error) {
	direct := outgoing.Response == nil
	if login := r.loginFor(outgoing.URL, direct); login != nil && outgoing.URL.User == nil {
		outgoing = outgoing.Clone(outgoing.Context())
		outgoing.SetBasicAuth(login.Username, login.Password)
	}
	if r.sharesSettings(outgoing.URL, direct) {
		return r.own.RoundTrip(outgoing)
	}
	return r.others.RoundTrip(outgoing)
}

// sharesSettings reports whether Helm's settings for the repository hold for an address.
// pass_credentials_all extends them to the hosts that the index names directly, but not to a redirect.
func (r *repository) sharesSettings(address *url.URL, direct bool) bool {
	return originOf(address) == originOf(r.url) || (r.settings.PassCredentialsAll && direct)
}

// loginFor returns the login for an address, or nil.
func (r *repository) loginFor(address *url.URL, direct bool) *Login {
	var inURL, ofRepository, ofSettings *Login
	// The repository's login holds for its whole host, since an index may keep the archives under another path.
	if originOf(address) == originOf(r.url) {
		inURL = r.inURL
		ofRepository = r.client.loginByPath(r.url)
	}
	if r.sharesSettings(address, direct) {
		ofSettings = r.settings.login()
	}
	return cmp.Or(
		inURL,
		r.client.loginByPath(address),
		ofRepository,
		ofSettings,
		closestRepository(r.all, address).login(),
		r.client.onlyLoginOfHost(address),
	)
}
