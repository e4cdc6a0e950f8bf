package cluster

import (
	"context"
	"net/http"
	"net/url"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// Target is one object, or with an empty name the collection that holds it.
type Target struct {
	Resource
	Namespace string
	Name      string
}

// At returns where the referenced object is, within this resource.
func (r Resource) At(ref object.Ref) Target {
	ref = ref.Scoped(r.Namespaced)
	return Target{Resource: r, Namespace: ref.Namespace, Name: ref.Name}
}

// Ref returns the target's identity, with its scope resolved.
func (t Target) Ref() object.Ref {
	return object.Ref{APIVersion: t.APIVersion, Kind: t.Kind, Namespace: t.Namespace, Name: t.Name}
}

func (t Target) collection() string {
	if t.Namespace == "" {
		return versionPath(t.APIVersion) + "/" + segment(t.Plural)
	}
	return versionPath(t.APIVersion) + "/namespaces/" + segment(t.Namespace) + "/" + segment(t.Plural)
}

// request addresses the object. An empty name would address the collection, and a slash a
// subresource or another object, since the server routes on the unescaped path.
func (t Target) request(method string) (request, error) {
	if t.Name == "" || leavesSegment(t.Name) || leavesSegment(t.Namespace) {
		return request{}, &StatusError{Status: metav1.Status{
			Code: http.StatusBadRequest, Reason: metav1.StatusReasonBadRequest,
			Message: `a name or namespace may not be empty, "." or "..", nor hold "/" or "%"`,
		}}
	}
	return request{method: method, path: t.collection() + "/" + segment(t.Name)}, nil
}

func leavesSegment(name string) bool {
	return name == "." || name == ".." || strings.ContainsAny(name, "/%")
}

// Write holds the options of a create, update or patch.
type Write struct {
	Manager     string
	Subresource string
	// Force takes conflicting fields in a server-side apply.
	Force  bool
	DryRun bool
	// Strict refuses unknown fields, of which the server would otherwise only warn.
	Strict bool
	// Once turns retries off.
	Once bool
	// Recheck runs before each retry, and ends the retries by returning an error.
	Recheck func(context.Context) error
}

func (w Write) query() url.Values {
	query := url.Values{"fieldManager": {w.Manager}}
	if w.Force {
		query.Set("force", "true")
	}
	if w.DryRun {
		query.Set("dryRun", metav1.DryRunAll)
	}
	if w.Strict {
		query.Set("fieldValidation", metav1.FieldValidationStrict)
	}
	return query
}

// Get reads an object from the server.
func (c *Client) Get(ctx context.Context, t Target) (object.Object, error) {
	return c.get(ctx, t, "")
}

const acceptMetadata = "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1,application/json"

// GetMetadata reads only an object's metadata, where the server can.
func (c *Client) GetMetadata(ctx context.Context, t Target) (object.Object, error) {
	return c.get(ctx, t, acceptMetadata)
}

func (c *Client) get(ctx context.Context, t Target, accept string) (object.Object, error) {
	r, err := t.request(http.MethodGet)
	if err != nil {
		return nil, err
	}
	r.accept = accept
	reply, err := c.object(ctx, t, r)
	if err != nil {
		return nil, err
	}
	// A Status or a discovery document would read as an object that has lost all its fields.
	if reply.Ref().Name == "" {
		return nil, c.notKubernetes(r.path)
	}
	return reply, nil
}

func (c *Client) object(ctx context.Context, t Target, r request) (object.Object, error) {
	data, err := c.do(ctx, r)
	if err != nil {
		return c.classifyNotFound(ctx, t, r, err)
	}
	reply, err := object.FromJSON(data)
	if err != nil || reply.String("kind") == "" {
		return nil, c.notKubernetes(r.path)
	}
	return reply, nil
}

// Create posts a new object, or posts to a subresource of an existing one.
func (c *Client) Create(ctx context.Context, t Target, o object.Object, w Write) (object.Object, error) {
	return c.write(ctx, http.MethodPost, t, "application/json", object.JSON(o), w)
}

// Update replaces an object. Its resourceVersion must be current.
func (c *Client) Update(ctx context.Context, t Target, o object.Object, w Write) (object.Object, error) {
	return c.write(ctx, http.MethodPut, t, "application/json", object.JSON(o), w)
}

// Patch changes an object.
func (c *Client) Patch(ctx context.Context, t Target, kind types.PatchType, patch []byte, w Write) (object.Object, error) {
	return c.write(ctx, http.MethodPatch, t, string(kind), patch, w)
}

// write is the one way out for a body.
func (c *Client) write(ctx context.Context, method string, t Target, contentType string, payload []byte, w Write) (object.Object, error) {
	r, err := t.request(method)
	if err != nil {
		return nil, err
	}
	err = refuseStandIns(t, payload)
	if err != nil {
		return nil, err
	}
	if w.Subresource != "" {
		r.path += "/" + w.Subresource
	} else if method == http.MethodPost {
		r.path = t.collection()
	}
	if contentType == string(types.ApplyPatchType) {
		payload = object.EscapeForYAML(payload)
	}
	r.contentType = contentType
	r.body = payload
	r.query = w.query()
	r.recheck = w.Recheck
	r.once = w.Once
	if !w.DryRun {
		c.batches.invalidate(t)
	}
	return c.change(ctx, t, w.Subresource, r)
}

// change sends a request that changes the cluster, and checks that the reply confirms it.
func (c *Client) change(ctx context.Context, t Target, subresource string, r request) (object.Object, error) {
	reply, err := c.object(ctx, t, r)
	if err != nil {
		return nil, err
	}
	if !t.confirms(r.method, subresource, reply) {
		return nil, c.unconfirmed(r.method)
	}
	return reply, nil
}

// Delete asks for an object's deletion. It returns the object while it is still there, else nil.
func (c *Client) Delete(ctx context.Context, t Target, options metav1.DeleteOptions) (object.Object, error) {
	r, err := t.request(http.MethodDelete)
	if err != nil {
		return nil, err
	}
	r.contentType = "application/json"
	r.body = object.JSON(options)
	c.batches.invalidate(t)
	reply, err := c.change(ctx, t, "", r)
	if err != nil || reply.String("kind") == "Status" {
		return nil, err
	}
	return reply, nil
}
