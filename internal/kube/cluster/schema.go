package cluster

import (
	"context"
	"net/http"
	"sync"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

var definitions = Resource{APIVersion: "apiextensions.k8s.io/v1", Kind: "CustomResourceDefinition", Plural: "customresourcedefinitions"}

// Definition returns the CRD of a custom resource. The result is shared: do not change it.
func (c *Client) Definition(ctx context.Context, r Resource) (object.Object, error) {
	group := object.Ref{APIVersion: r.APIVersion}.Group()
	crd := Target{Resource: definitions, Name: r.Plural + "." + group}
	read, err := crd.request(http.MethodGet)
	if err != nil {
		return nil, err
	}
	document, err := c.schemaDocument(ctx, read.path)
	if err != nil {
		return c.classifyNotFound(ctx, crd, read, err)
	}
	return document, nil
}

// OpenAPI returns the OpenAPI v3 document of one group-version. The result is shared: do not change it.
func (c *Client) OpenAPI(ctx context.Context, apiVersion string) (object.Object, error) {
	return c.schemaDocument(ctx, "/openapi/v3"+versionPath(apiVersion))
}

type schemaEntry struct {
	mu       sync.Mutex
	document object.Object
	// refusal is kept, so that a user without the right asks once.
	refusal error
}

func (c *Client) schemaDocument(ctx context.Context, path string) (object.Object, error) {
	stored, _ := c.schemas.LoadOrStore(path, &schemaEntry{})
	entry, _ := stored.(*schemaEntry)
	entry.mu.Lock()
	defer entry.mu.Unlock()
	if entry.document != nil || entry.refusal != nil {
		return entry.document, entry.refusal
	}
	data, err := c.do(ctx, request{method: http.MethodGet, path: path})
	if IsForbidden(err) {
		entry.refusal = err
	}
	if err != nil {
		return nil, err
	}
	entry.document, err = object.FromJSON(data)
	return entry.document, err
}
