package testcluster

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// Client reads and writes with client-go, so that a fault of the provider's engine cannot hide
// itself. It has every right, and its requests are not audited.
type Client struct {
	dynamic   dynamic.Interface
	discovery discovery.DiscoveryInterface
}

// ErrUnserved reports a kind that the cluster does not have.
var ErrUnserved = errors.New("the kind is not served")

func (c *Cluster) newClient() (*Client, error) {
	config := c.config()
	objects, err := dynamic.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	kinds, err := discovery.NewDiscoveryClientForConfig(config)
	if err != nil {
		return nil, err
	}
	return &Client{dynamic: objects, discovery: kinds}, nil
}

// Resource returns the collection that holds an object. It asks each time, since tests add and remove kinds.
func (c *Client) Resource(ref object.Ref) (dynamic.ResourceInterface, error) {
	served, err := c.discovery.ServerResourcesForGroupVersion(ref.APIVersion)
	if apierrors.IsNotFound(err) {
		return nil, fmt.Errorf("%s: %w", ref, ErrUnserved)
	}
	if err != nil {
		return nil, err
	}
	for _, resource := range served.APIResources {
		isSubresource := strings.Contains(resource.Name, "/")
		if resource.Kind != ref.Kind || isSubresource {
			continue
		}
		collection := c.dynamic.Resource(schema.GroupVersionResource{Group: ref.Group(), Version: ref.Version(), Resource: resource.Name})
		return collection.Namespace(ref.Scoped(resource.Namespaced).Namespace), nil
	}
	return nil, fmt.Errorf("%s: %w", ref, ErrUnserved)
}

// Get returns an object, or nil if it or its kind does not exist.
func (c *Client) Get(ctx context.Context, ref object.Ref) (object.Object, error) {
	resource, err := c.Resource(ref)
	if errors.Is(err, ErrUnserved) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	live, err := content(resource.Get(ctx, ref.Name, metav1.GetOptions{}))
	if apierrors.IsNotFound(err) {
		return nil, nil
	}
	return live, err
}

// Create posts an object under a field manager.
func (c *Client) Create(ctx context.Context, manager string, o object.Object) (object.Object, error) {
	resource, err := c.Resource(o.Ref())
	if err != nil {
		return nil, err
	}
	return content(resource.Create(ctx, &unstructured.Unstructured{Object: o}, metav1.CreateOptions{FieldManager: manager}))
}

// Patch changes an object, or one of its subresources, under a field manager.
func (c *Client) Patch(ctx context.Context, manager string, ref object.Ref, kind types.PatchType, patch []byte, subresources ...string) (object.Object, error) {
	resource, err := c.Resource(ref)
	if err != nil {
		return nil, err
	}
	return content(resource.Patch(ctx, ref.Name, kind, patch, metav1.PatchOptions{FieldManager: manager}, subresources...))
}

// Apply applies an object server-side and by force. It waits for what the object needs, such
// as its namespace's ServiceAccount, and for a CRD until its kind is served.
func (c *Client) Apply(ctx context.Context, manager string, o object.Object) (object.Object, error) {
	var live object.Object
	var failure error
	err := Eventually(ctx, func(ctx context.Context) (bool, error) {
		live, failure = c.applyOnce(ctx, manager, o)
		return !isEarly(failure), nil
	})
	err = errors.Join(failure, err)
	if err != nil || !o.Ref().IsCRD() {
		return live, err
	}
	return live, c.awaitServed(ctx, live)
}

func (c *Client) applyOnce(ctx context.Context, manager string, o object.Object) (object.Object, error) {
	resource, err := c.Resource(o.Ref())
	if err != nil {
		return nil, err
	}
	options := metav1.ApplyOptions{FieldManager: manager, Force: true}
	return content(resource.Apply(ctx, o.Ref().Name, &unstructured.Unstructured{Object: o}, options))
}

// isEarly reports whether a write failed for lack of something that a controller is about to make.
func isEarly(err error) bool {
	lacksAccount := apierrors.IsForbidden(err) && strings.Contains(err.Error(), "service account")
	return lacksAccount || errors.Is(err, ErrUnserved) || apierrors.IsNotFound(err)
}

func (c *Client) awaitServed(ctx context.Context, crd object.Object) error {
	for _, version := range crd.Maps("spec", "versions") {
		if version["served"] != true {
			continue
		}
		ref := object.Ref{APIVersion: crd.String("spec", "group") + "/" + version.String("name"), Kind: crd.String("spec", "names", "kind")}
		err := Eventually(ctx, func(context.Context) (bool, error) {
			_, err := c.Resource(ref)
			return err == nil, nil
		})
		if err != nil {
			return fmt.Errorf("%s is not served: %w", ref.Kind, err)
		}
	}
	return nil
}

// Delete removes an object, and waits until it is gone. One that does not exist is no error.
func (c *Client) Delete(ctx context.Context, ref object.Ref) error {
	doomed, err := c.Get(ctx, ref)
	if err != nil || doomed == nil {
		return err
	}
	resource, err := c.Resource(ref)
	if err != nil {
		return err
	}
	err = resource.Delete(ctx, ref.Name, metav1.DeleteOptions{PropagationPolicy: new(metav1.DeletePropagationBackground)})
	if err != nil && !apierrors.IsNotFound(err) {
		return err
	}
	return Eventually(ctx, func(ctx context.Context) (bool, error) {
		live, err := c.Get(ctx, ref)
		return live.UID() != doomed.UID(), err
	})
}

// List returns the objects of the referenced kind and namespace.
func (c *Client) List(ctx context.Context, ref object.Ref) ([]object.Object, error) {
	resource, err := c.Resource(ref)
	if err != nil {
		return nil, err
	}
	list, err := resource.List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, err
	}
	var all []object.Object
	for _, item := range list.Items {
		all = append(all, item.Object)
	}
	return all, nil
}

// All returns every stored object, in its preferred version. It leaves out the APIs that nothing serves.
func (c *Client) All(ctx context.Context) ([]object.Object, error) {
	groups, err := c.discovery.ServerPreferredResources()
	if err != nil && !discovery.IsGroupDiscoveryFailedError(err) {
		return nil, err
	}
	stored, err := discovery.GroupVersionResources(discovery.FilteredBy(discovery.SupportsAllVerbs{Verbs: []string{"list", "delete"}}, groups))
	if err != nil {
		return nil, err
	}
	var all []object.Object
	for resource := range stored {
		list, err := c.dynamic.Resource(resource).List(ctx, metav1.ListOptions{})
		// Discovery still names the kind of a CRD that has just gone.
		if apierrors.IsNotFound(err) {
			continue
		}
		if err != nil {
			return nil, err
		}
		for _, item := range list.Items {
			all = append(all, item.Object)
		}
	}
	return all, nil
}

// Eventually polls until a condition holds. Its limit only keeps a broken test from hanging.
func Eventually(ctx context.Context, holds wait.ConditionWithContextFunc) error {
	return wait.PollUntilContextTimeout(ctx, 50*time.Millisecond, 2*time.Minute, true, holds)
}

func content(reply *unstructured.Unstructured, err error) (object.Object, error) {
	if err != nil {
		return nil, err
	}
	return reply.Object, nil
}
