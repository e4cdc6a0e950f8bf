package cluster

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/agext/levenshtein"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/version"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/builtin"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// Resource is a kind as the cluster serves it.
type Resource struct {
	APIVersion string
	Kind       string
	Plural     string
	Namespaced bool
}

// discoveryCache keeps the kinds that were found. A miss is asked again, since an apply adds kinds.
type discoveryCache struct {
	mu       sync.Mutex
	versions map[string]*discoveredVersion
}

type discoveredVersion struct {
	// turn lets one caller ask while the others wait for its answer.
	turn  chan struct{}
	kinds []Resource
	// withStatus holds the plurals that have a status subresource.
	withStatus sync.Map
}

func (d *discoveryCache) entry(apiVersion string) *discoveredVersion {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.versions == nil {
		d.versions = map[string]*discoveredVersion{}
	}
	if d.versions[apiVersion] == nil {
		d.versions[apiVersion] = &discoveredVersion{turn: make(chan struct{}, 1)}
	}
	return d.versions[apiVersion]
}

// Forget drops what is known of kinds and their schemas. Call it after changing a CRD.
func (c *Client) Forget() {
	c.discovery.mu.Lock()
	defer c.discovery.mu.Unlock()
	c.discovery.versions = nil
	c.schemas.Clear()
}

// Resolve finds a kind: without a request if it is built in, else by one GET of its group-version.
func (c *Client) Resolve(ctx context.Context, apiVersion, kind string) (Resource, error) {
	if known, ok := builtin.Lookup(apiVersion, kind); ok {
		return Resource{APIVersion: apiVersion, Kind: kind, Plural: known.Plural, Namespaced: known.Namespaced}, nil
	}
	return c.Discover(ctx, apiVersion, kind)
}

// Discover asks the cluster for a kind, built in or not.
func (c *Client) Discover(ctx context.Context, apiVersion, kind string) (Resource, error) {
	entry := c.discovery.entry(apiVersion)
	select {
	case entry.turn <- struct{}{}:
		defer func() { <-entry.turn }()
	case <-ctx.Done():
		return Resource{}, context.Cause(ctx)
	}
	wanted := func(r Resource) bool { return r.Kind == kind }
	if !slices.ContainsFunc(entry.kinds, wanted) {
		list, err := c.resourcesIn(ctx, apiVersion)
		if err != nil {
			return Resource{}, err
		}
		entry.kinds = kindsOf(apiVersion, list)
		for _, served := range list.APIResources {
			if plural, isStatus := strings.CutSuffix(served.Name, "/status"); isStatus {
				entry.withStatus.Store(plural, true)
			}
		}
	}
	if i := slices.IndexFunc(entry.kinds, wanted); i >= 0 {
		return entry.kinds[i], nil
	}
	return Resource{}, &KindError{APIVersion: apiVersion, Kind: kind}
}

// HasStatus reports whether a controller can report on the objects of a custom kind. What cannot be read counts as no.
func (c *Client) HasStatus(ctx context.Context, apiVersion, kind string) bool {
	resource, err := c.Discover(ctx, apiVersion, kind)
	if err != nil {
		return false
	}
	if _, found := c.discovery.entry(apiVersion).withStatus.Load(resource.Plural); found {
		return true
	}
	// Some kinds, such as Argo CD's Application, have their status as an ordinary field.
	crd, _ := c.Definition(ctx, resource)
	return slices.ContainsFunc(crd.Maps("spec", "versions"), func(version object.Object) bool {
		return version.Map("schema", "openAPIV3Schema", "properties", "status") != nil
	})
}

func versionPath(apiVersion string) string {
	group, version, ok := strings.Cut(apiVersion, "/")
	if !ok {
		return "/api/" + segment(apiVersion)
	}
	return "/apis/" + segment(group) + "/" + segment(version)
}

// segment escapes one step of a path, dots included where they would climb out of it.
func segment(name string) string {
	if strings.Trim(name, ".") == "" {
		return strings.ReplaceAll(name, ".", "%2E")
	}
	return url.PathEscape(name)
}

// fetch reads a discovery document of the given kind. It reports false for a 404 that names nothing.
func fetch[T any](ctx context.Context, c *Client, path, kind string) (document T, found bool, err error) {
	return fetchBy[T](ctx, c, request{method: http.MethodGet, path: path}, kind)
}

func fetchBy[T any](ctx context.Context, c *Client, r request, kind string) (document T, found bool, err error) {
	path := r.path
	data, err := c.do(ctx, r)
	if IsUnserved(err) {
		return document, false, nil
	}
	if StatusOf(err).Code == http.StatusNotFound {
		return document, false, aboutSomethingElse(err)
	}
	if err != nil {
		return document, false, err
	}
	var meta metav1.TypeMeta
	if err := json.Unmarshal(data, &meta); err != nil || meta.Kind != kind {
		return document, false, c.notKubernetes(path)
	}
	if err := json.Unmarshal(data, &document); err != nil {
		return document, false, c.notKubernetes(path)
	}
	return document, true, nil
}

func (c *Client) notKubernetes(path string) error {
	return fmt.Errorf("%s did not answer %s as a Kubernetes API server does. Check the provider's host", c.base.Host, path)
}

// resourcesIn reads the discovery of one group-version. It is empty if that is not served.
func (c *Client) resourcesIn(ctx context.Context, apiVersion string) (metav1.APIResourceList, error) {
	list, _, err := fetch[metav1.APIResourceList](ctx, c, versionPath(apiVersion), "APIResourceList")
	return list, err
}

func (c *Client) kindsIn(ctx context.Context, apiVersion string) ([]Resource, error) {
	list, err := c.resourcesIn(ctx, apiVersion)
	return kindsOf(apiVersion, list), err
}

// StorageVersionHash returns what discovery says now of the version in which a kind is stored.
func (c *Client) StorageVersionHash(ctx context.Context, r Resource) (hash string, served bool, err error) {
	list, err := c.resourcesIn(ctx, r.APIVersion)
	for _, each := range list.APIResources {
		if each.Name == r.Plural {
			return each.StorageVersionHash, true, nil
		}
	}
	return "", false, err
}

// kindsOf returns each kind once. A kind may be listed under several resources, as OpenShift lists
// Template under the create-only processedtemplates too. The one that can do most holds its objects.
func kindsOf(apiVersion string, list metav1.APIResourceList) []Resource {
	resources := slices.Clone(list.APIResources)
	slices.SortStableFunc(resources, func(a, b metav1.APIResource) int { return usefulness(b) - usefulness(a) })
	var kinds []Resource
	for _, served := range resources {
		if !strings.Contains(served.Name, "/") && indexOfKind(kinds, served.Kind) < 0 {
			kinds = append(kinds, Resource{APIVersion: apiVersion, Kind: served.Kind, Plural: served.Name, Namespaced: served.Namespaced})
		}
	}
	return kinds
}

// usefulness ranks a resource by its verbs. Each verb outweighs all that follow it.
func usefulness(resource metav1.APIResource) int {
	rank := 0
	for _, verb := range []string{"get", "create", "patch", "delete", "list"} {
		rank *= 2
		if slices.Contains(resource.Verbs, verb) {
			rank++
		}
	}
	return rank
}

func (c *Client) kindsInGroup(ctx context.Context, group string) ([]Resource, error) {
	if group == "" {
		return c.kindsIn(ctx, "v1")
	}
	found, _, err := fetch[metav1.APIGroup](ctx, c, "/apis/"+segment(group), "APIGroup")
	if err != nil {
		return nil, err
	}
	var all []Resource
	for _, version := range found.Versions {
		kinds, err := c.kindsIn(ctx, version.GroupVersion)
		if err != nil {
			return nil, err
		}
		all = append(all, kinds...)
	}
	return all, nil
}

// Nearest returns up to five served kinds that resemble the given one.
// It is for error messages, so it makes do with what it can read.
func (c *Client) Nearest(ctx context.Context, ref object.Ref) []string {
	kinds, _ := c.kindsInGroup(ctx, ref.Group())
	if len(kinds) == 0 {
		list, _, _ := fetch[metav1.APIGroupList](ctx, c, "/apis", "APIGroupList")
		sortByLikeness(list.Groups, ref.Group(), func(g metav1.APIGroup) string { return g.Name })
		for _, group := range list.Groups[:min(len(list.Groups), 2)] {
			more, _ := c.kindsInGroup(ctx, group.Name)
			kinds = append(kinds, more...)
		}
	}
	sortByLikeness(kinds, ref.Kind, func(r Resource) string { return r.Kind })
	var names []string
	for _, kind := range kinds[:min(len(kinds), 5)] {
		names = append(names, kind.Kind+" in "+kind.APIVersion)
	}
	return names
}

func sortByLikeness[T any](items []T, wanted string, name func(T) string) {
	distance := func(item T) int {
		return levenshtein.Distance(strings.ToLower(name(item)), strings.ToLower(wanted), nil)
	}
	slices.SortStableFunc(items, func(a, b T) int { return distance(a) - distance(b) })
}

// Version returns the API server's version.
func (c *Client) Version(ctx context.Context) (version.Info, error) {
	info, found, err := fetch[version.Info](ctx, c, "/version", "")
	if err != nil {
		return info, err
	}
	if !found || info.GitVersion == "" {
		return info, c.notKubernetes("/version")
	}
	return info, nil
}
