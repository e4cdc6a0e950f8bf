package cluster

import (
	"context"
	"net/http"
	"slices"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/builtin"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// Catalog is every kind whose objects can be listed, read and created.
type Catalog struct {
	// Kinds has each once, in the version that the server prefers.
	Kinds []CatalogKind
	// Silent has the API versions that did not say what they serve, as happens when an aggregated API is down.
	Silent map[string]error
}

// CatalogKind is a kind with the other names that kubectl takes for it.
type CatalogKind struct {
	Resource
	// Aliases are its short names, and its categories, such as all.
	Aliases []string
}

// Catalog is full discovery: one request for each API version. No plan or apply needs it.
func (c *Client) Catalog(ctx context.Context) (Catalog, error) {
	versions, err := c.APIVersions(ctx)
	if err != nil {
		return Catalog{}, err
	}
	lists := make([]metav1.APIResourceList, len(versions))
	faults := make([]error, len(versions))
	var asking errgroup.Group
	for i, version := range versions {
		asking.Go(func() error {
			lists[i], faults[i] = c.resourcesOf(ctx, version)
			if !isAggregatedDown(version, faults[i]) && !IsForbidden(faults[i]) {
				return faults[i]
			}
			return nil
		})
	}
	if err := asking.Wait(); err != nil {
		return Catalog{}, err
	}
	catalog := Catalog{Silent: map[string]error{}}
	for i, version := range versions {
		if faults[i] != nil {
			catalog.Silent[version] = faults[i]
		}
		catalog.add(version, lists[i])
	}
	return catalog, nil
}

// APIVersions lists all that are served: the server's own groups first, and the versions of each by preference.
func (c *Client) APIVersions(ctx context.Context) ([]string, error) {
	groups, found, err := fetch[metav1.APIGroupList](ctx, c, "/apis", "APIGroupList")
	if err != nil {
		return nil, err
	}
	if !found {
		return nil, c.notKubernetes("/apis")
	}
	versions := []string{"v1"}
	for _, group := range groups.Groups {
		for _, version := range group.Versions {
			versions = append(versions, version.GroupVersion)
		}
	}
	return versions, nil
}

// Serves returns the kinds of an API version, those of subresources included.
// An aggregated API that is down counts as served, with no kind.
func (c *Client) Serves(ctx context.Context, apiVersion string) (kinds []string, served bool, err error) {
	list, err := c.resourcesOf(ctx, apiVersion)
	if isAggregatedDown(apiVersion, err) {
		return nil, true, nil
	}
	for _, resource := range list.APIResources {
		kinds = append(kinds, resource.Kind)
	}
	return kinds, len(kinds) > 0, err
}

// resourcesOf does not wait for an aggregated API that is down, as metrics-server often is for good.
func (c *Client) resourcesOf(ctx context.Context, apiVersion string) (metav1.APIResourceList, error) {
	const kind = "APIResourceList"
	list, _, err := fetchBy[metav1.APIResourceList](ctx, c, request{method: http.MethodGet, path: versionPath(apiVersion), once: true}, kind)
	if err != nil && !isAggregatedDown(apiVersion, err) {
		list, _, err = fetch[metav1.APIResourceList](ctx, c, versionPath(apiVersion), kind)
	}
	return list, err
}

func isAggregatedDown(apiVersion string, err error) bool {
	return StatusOf(err).Code == http.StatusServiceUnavailable && !builtin.IsKubernetesGroup(object.Ref{APIVersion: apiVersion}.Group())
}

func (c *Catalog) add(apiVersion string, list metav1.APIResourceList) {
	for _, kind := range kindsOf(apiVersion, list) {
		served := list.APIResources[slices.IndexFunc(list.APIResources, func(r metav1.APIResource) bool { return r.Name == kind.Plural })]
		holdsObjects := slices.Contains(served.Verbs, "list") && slices.Contains(served.Verbs, "get") && slices.Contains(served.Verbs, "create")
		at := slices.IndexFunc(c.Kinds, func(known CatalogKind) bool { return known.ref().StoredKind() == kind.ref().StoredKind() })
		switch {
		case !holdsObjects:
		case at < 0:
			c.Kinds = append(c.Kinds, CatalogKind{Resource: kind, Aliases: slices.Concat(served.ShortNames, served.Categories)})
		case c.Kinds[at].ref().GroupKind() != kind.ref().StoredKind():
			// Of two groups that serve one kind, this is the one that Kubernetes has kept.
			c.Kinds[at].Resource = kind
		}
	}
}

func (r Resource) ref() object.Ref { return object.Ref{APIVersion: r.APIVersion, Kind: r.Kind} }

// Group returns the API group, which is "" for the core group.
func (r Resource) Group() string { return r.ref().Group() }

// GroupKind returns the kind qualified by its group, such as "Deployment.apps".
func (r Resource) GroupKind() string { return r.ref().GroupKind() }
