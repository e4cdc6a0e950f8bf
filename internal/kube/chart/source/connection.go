package source

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"

	"oras.land/oras-go/v2/registry/remote/auth"
)

// registry is a connection to one chart's place in an OCI registry. It is for one goroutine.
// oras-go answers the registry's challenges. The login goes to the registry, or to the token service that it names.
type registry struct {
	client    Client
	ref       reference
	scheme    string
	transport *http.Transport
	sender    *auth.Client
	// hadLogin and storeFailure say what the search for a login has found, to explain a refusal.
	hadLogin     bool
	storeFailure error
}

func (c Client) connect(ref reference) *registry {
	r := &registry{client: c, ref: ref, scheme: "https", transport: newTransport(nil)}
	r.sender = &auth.Client{
		Client:     &http.Client{Transport: r.transport, CheckRedirect: checkRegistryRedirect},
		Credential: r.credential,
		// The cache goes by hosts, so it cannot be shared with a chart that has another login there.
		Cache: auth.NewCache(),
	}
	return r
}

func (r *registry) close() { r.transport.CloseIdleConnections() }

// keyOf names a download within a run.
func (r *registry) keyOf(path string) string {
	return fmt.Sprintf("%s %q %s", r.ref.url("oci"), *cmp.Or(r.ref.login, &Login{}), path)
}

// get takes a request whose URL is relative to the chart's place.
func (r *registry) get(ctx context.Context, what request) (reply, error) {
	answer, err := r.client.get(ctx, r.sender, r.absolute(what))
	if speaksNoTLS(err) && r.scheme == "https" && isLoopback(r.ref.url(r.scheme)) {
		r.scheme = "http"
		return r.get(ctx, what)
	}
	switch {
	case hasStatus(err, http.StatusNotFound):
		return reply{}, fmt.Errorf("%w. Check the chart's name and version, and that the login may see it", err)
	case isDenied(err):
		if r.storeFailure != nil {
			err = fmt.Errorf("%w (%w)", err, r.storeFailure)
		}
		return reply{}, deniedError(err, "oci://"+r.ref.host, r.hadLogin)
	}
	return answer, err
}

func (r *registry) absolute(what request) request {
	what.url = &url.URL{Scheme: r.scheme, Host: r.ref.host, Path: "/v2/" + r.ref.name + "/" + what.url.Path, RawQuery: what.url.RawQuery}
	return what
}

// credential is called when the registry asks for a login. A store that fails is no error yet, since the chart may be public.
func (r *registry) credential(ctx context.Context, _ string) (auth.Credential, error) {
	address := r.ref.url(r.scheme)
	login := cmp.Or(r.ref.login, r.client.loginByPath(address))
	found := auth.EmptyCredential
	if login == nil {
		found, r.storeFailure = storedCredential(ctx, r.ref.host)
	}
	if found == auth.EmptyCredential {
		login = cmp.Or(login, r.client.onlyLoginOfHost(address), &Login{})
		found = auth.Credential{Username: login.Username, Password: login.Password}
	}
	r.hadLogin = found != auth.EmptyCredential
	return found, nil
}
