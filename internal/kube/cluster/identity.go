package cluster

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"

	"k8s.io/client-go/rest"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// Identity tells one cluster from another. It is part of the state format.
type Identity struct {
	// UID is that of the Namespace kube-system. It is empty where that was not read.
	UID string `json:"uid,omitempty"`
	// Address is a digest of the server's URL and CA.
	Address string `json:"address,omitempty"`
	// Server is the host and port, for messages.
	Server string `json:"server,omitempty"`
}

// ID returns the identity as users write it.
func (i Identity) ID() string { return cmp.Or(i.UID, i.Address) }

// String names the cluster in a message.
func (i Identity) String() string { return i.ID() + " (" + i.Server + ")" }

// Is reports whether an ID, in either of its forms, names this cluster.
func (i Identity) Is(id string) bool { return id != "" && (id == i.UID || id == i.Address) }

// Same goes by the UID where both have one, since a cluster may have many addresses.
func (i Identity) Same(other Identity) bool {
	if i.UID != "" && other.UID != "" {
		return i.UID == other.UID
	}
	return i.Is(other.Address)
}

// identities is what a client knows of which cluster it talks to.
type identities struct {
	// address has no UID, and takes no request.
	address Identity
	// required is the ID that the cluster must have, or "".
	required string
	// turn lets one caller ask the server while the others wait. It guards found.
	turn  chan struct{}
	found *Identity
}

// addressOf returns what a configuration alone says of its cluster.
func addressOf(config *rest.Config, server *url.URL) Identity {
	authority := config.CAData
	if len(authority) == 0 && config.CAFile != "" {
		authority, _ = os.ReadFile(config.CAFile) // The transport has just read it.
	}
	// A certificate is the same however its lines end.
	certificate := strings.Join(strings.Fields(string(authority)), "")
	digest := object.Sum([]byte(server.Host + strings.TrimSuffix(server.Path, "/") + " " + certificate))
	return Identity{Address: "address-" + string(digest[:16]), Server: server.Host}
}

// Require makes every request fail unless the cluster has this ID. Call it before the first request.
func (c *Client) Require(id string) { c.identities.required = id }

// Address returns the identity without its UID, and makes no request.
func (c *Client) Address() Identity { return c.identities.address }

// Identity asks the server, once for the whole run. It fails if the cluster is not the required one.
func (c *Client) Identity(ctx context.Context) (Identity, error) {
	found, err := c.identify(ctx)
	if err != nil {
		return found, err
	}
	if required := c.identities.required; required != "" && !found.Is(required) {
		return found, &OtherClusterError{Required: required, Found: found}
	}
	return found, nil
}

func (c *Client) identify(ctx context.Context) (Identity, error) {
	identity := c.identities.address
	select {
	case c.identities.turn <- struct{}{}:
		defer func() { <-c.identities.turn }()
	case <-ctx.Done():
		return identity, context.Cause(ctx)
	}
	if found := c.identities.found; found != nil {
		return *found, nil
	}
	r := request{method: http.MethodGet, path: "/api/v1/namespaces/kube-system", accept: acceptMetadata}
	data, err := c.retry(ctx, r)
	switch {
	case IsForbidden(err), StatusOf(err).Code == http.StatusNotFound:
		// These credentials, or a proxy for one tenant, do not show that Namespace.
	case err != nil:
		return identity, err
	default:
		namespace, _ := object.FromJSON(data) // Any other reply has no UID.
		identity.UID = namespace.UID()
	}
	c.identities.found = &identity
	return identity, nil
}

// OtherClusterError reports a cluster that is not the one which the provider block requires.
type OtherClusterError struct {
	Required string
	Found    Identity
}

func (e *OtherClusterError) Error() string {
	text := fmt.Sprintf("the provider's cluster_id is %s, but it is connected to the cluster %s. Nothing was read or changed there. "+
		"Check the provider's host and kubeconfig context. If that is the right cluster, change cluster_id", e.Required, e.Found)
	if e.Found.UID == "" {
		text += ". These credentials may not read the Namespace kube-system, so the cluster is known only by its address"
	}
	return text
}

type readOnlyKey struct{}

// ReadOnly returns a context in which every request that could change the cluster fails with the cause.
func ReadOnly(ctx context.Context, cause error) context.Context {
	return context.WithValue(ctx, readOnlyKey{}, cause)
}

// admit keeps a request from a cluster that it is not meant for.
func (c *Client) admit(ctx context.Context, r request) error {
	cause, isReadOnly := ctx.Value(readOnlyKey{}).(error)
	if isReadOnly && r.method != http.MethodGet {
		return cause
	}
	if c.identities.required == "" {
		return nil
	}
	_, err := c.Identity(ctx)
	return err
}
