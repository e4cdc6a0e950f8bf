package cluster

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// absence is what a 404 has been shown to mean.
type absence int

const (
	unproven absence = iota
	objectAbsent
	namespaceAbsent
)

var namespaces = Resource{APIVersion: "v1", Kind: "Namespace", Plural: "namespaces"}

// IsNotFound reports whether the very object that a request addressed definitely does not exist.
func IsNotFound(err error) bool { return StatusOf(err).absence == objectAbsent }

// IsNamespaceMissing reports whether a write failed for lack of the object's namespace.
func IsNamespaceMissing(err error) bool { return StatusOf(err).absence == namespaceAbsent }

// IsUnserved reports whether the server has nothing at the request's path.
func IsUnserved(err error) bool {
	status := StatusOf(err)
	return status.absence == unproven && status.isBare()
}

// isBare reports a 404 that does not say what is missing.
func (e *StatusError) isBare() bool {
	if e.Code != http.StatusNotFound || isVerdict(e.Message) {
		return false
	}
	// The answer for an unknown path may have a name too:
	// https://github.com/kubernetes/apimachinery/blob/v0.37.2/pkg/api/errors/errors.go#L450
	unknownPath := strings.HasPrefix(e.Message, "the server could not find the requested resource")
	return unknownPath || e.Details == nil || e.Details.Name == ""
}

// names reports whether a 404 is about this object. The field Kind of its details holds the plural.
func (e *StatusError) names(t Target) bool {
	if e.isBare() || e.Reason != metav1.StatusReasonNotFound || e.Details == nil {
		return false
	}
	return e.Details.Name == t.Name && e.Details.Kind == t.Plural && e.Details.Group == t.Ref().Group()
}

// prove notes what a second request has shown, in the words that the API server would have used.
func (e *StatusError) prove(what absence, t Target) {
	e.absence = what
	e.Reason = metav1.StatusReasonNotFound
	e.Message = fmt.Sprintf("%s %q not found", t.Plural, t.Name)
	e.Details = &metav1.StatusDetails{Name: t.Name, Group: t.Ref().Group(), Kind: t.Plural}
}

// classifyNotFound finds out what the 404 of a request on an object means. It returns any other error as it is.
// The API server's own answer costs no further request. A read may turn out to have an object after all.
func (c *Client) classifyNotFound(ctx context.Context, t Target, r request, err error) (object.Object, error) {
	status := StatusOf(err)
	if status.Code != http.StatusNotFound || isVerdict(status.Message) {
		return nil, err
	}
	namespace := Target{Resource: namespaces, Name: t.Namespace}
	writes := r.method != http.MethodGet && r.method != http.MethodDelete
	creates := r.path == t.collection() || r.contentType == string(types.ApplyPatchType)
	switch {
	case status.names(t):
		status.absence = objectAbsent
	case writes && status.names(namespace):
		status.absence = namespaceAbsent
	case creates:
		// That the object is absent would not explain why it cannot be made.
		if status.isBare() && c.lacks(ctx, namespace) {
			status.prove(namespaceAbsent, namespace)
		}
	case status.isBare(), status.Details.Name == t.Name:
		// A proxy may have replaced the page, and an aggregated API may name the resource that backs its own.
		return c.classifyByList(ctx, t, r, err)
	default:
		return nil, aboutSomethingElse(err)
	}
	return nil, err
}

func (c *Client) lacks(ctx context.Context, t Target) bool {
	if t.Name == "" {
		return false
	}
	_, err := c.GetMetadata(ctx, t)
	return IsNotFound(err)
}

// classifyByList asks for the object by a list, which answers 200 whether it exists or not.
func (c *Client) classifyByList(ctx context.Context, t Target, r request, notFound error) (object.Object, error) {
	live, err := c.listByName(ctx, t)
	switch {
	case IsUnserved(err):
		return nil, notFound
	case IsForbidden(err) && !c.serves(ctx, t.Resource):
		// Rights are checked before the path is, so the refusal hid a second 404.
		return nil, notFound
	case err != nil:
		return nil, fmt.Errorf("a 404 did not say whether the object exists, and the list that would tell failed: %w", err)
	case live == nil:
		StatusOf(notFound).prove(objectAbsent, t)
		return nil, notFound
	case r.method == http.MethodGet:
		return live, nil
	}
	return nil, fmt.Errorf("%s answered the %s with a 404, but the object exists. "+
		"Check that any proxy before the API server passes writes on, and that no webhook refuses them", c.base.Host, r.method)
}

// listByName returns nil only after a whole list that lacks the object.
func (c *Client) listByName(ctx context.Context, t Target) (object.Object, error) {
	query := Query{Fields: fields.OneTermEqualSelector("metadata.name", t.Name).String()}
	for item, err := range c.List(ctx, t, query) {
		// An aggregated API may ignore the selector.
		if err != nil || item.Ref().Name == t.Name {
			return item, err
		}
	}
	return nil, nil
}

// serves asks discovery anew. A failure counts as no, since Relocate has the last word on a missing kind.
func (c *Client) serves(ctx context.Context, r Resource) bool {
	kinds, _ := c.kindsIn(ctx, r.APIVersion)
	return slices.Contains(kinds, r)
}

// aboutSomethingElse words a 404 that names what was not asked for, such as a Service on the way to the cluster.
func aboutSomethingElse(err error) error {
	return fmt.Errorf("%w. This 404 is about something else than was asked for. Check the provider's host, and any path in it", err)
}
