package bundle

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/cluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/engine"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// contents finds what would be lost with a bundle's Namespaces and CRDs, and is not the bundle's to lose.
// It is safe for concurrent use.
type contents struct {
	engine *engine.Engine
	// definitions holds the bundle's CRDs by name, unless also_prune deletes them with their objects.
	definitions map[string]*definition

	mu sync.Mutex
	// going holds the UIDs of the members that are deleted.
	going map[string]bool
	// staying holds one of the other members for each namespace that has any.
	staying map[string]object.Ref
}

// definition is a CRD, whose objects are listed once.
type definition struct {
	ref  object.Ref
	once sync.Once
	// others holds one object that must stay for each namespace that has any.
	others map[string]object.Ref
	err    error
}

var claimResource = cluster.Resource{APIVersion: "v1", Kind: "PersistentVolumeClaim", Plural: "persistentvolumeclaims", Namespaced: true}

// looksInto reports whether an object is a Namespace or a CRD that is deleted only if nothing of others goes with it.
func (s Spec) looksInto(ref object.Ref) bool {
	return ref.IsContainer() && !slices.Contains(s.AlsoPrune, ref.Kind)
}

func (r *Record) newContents(eng *engine.Engine, spec Spec) *contents {
	c := &contents{engine: eng, definitions: map[string]*definition{}, going: map[string]bool{}, staying: map[string]object.Ref{}}
	for _, m := range r.members {
		c.going[m.uid()] = true
		if m.ref.IsCRD() && spec.looksInto(m.ref) {
			c.definitions[m.ref.Name] = &definition{ref: m.ref}
		}
	}
	return c
}

// uid is that of the object as it was last seen.
func (m *member) uid() string { return cmp.Or(m.record.LiveUID(), m.record.UID()) }

// noteStaying notes a member that is not deleted.
func (c *contents) noteStaying(m *member) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.going, m.uid())
	ref := m.resolved()
	if _, found := c.staying[ref.Namespace]; !found {
		c.staying[ref.Namespace] = ref
	}
}

// reasonToKeep says why a Namespace or a CRD must stay, or returns "". What cannot be listed may hold anything.
func (c *contents) reasonToKeep(ctx context.Context, container object.Ref, adopted bool) string {
	if container.IsNamespace() && adopted {
		return reasonAdopted
	}
	found, err := c.find(ctx, container)
	switch {
	case err != nil:
		return fmt.Sprintf("what it holds could not be listed (%v)", err)
	case len(found) > 0:
		first := slices.Min(slices.Collect(maps.Keys(found)))
		return "deleting it would also delete " + found[first].String()
	}
	return ""
}

const reasonAdopted = "it was there before this bundle"

// find returns some of the objects that must stay within a container, by namespace.
func (c *contents) find(ctx context.Context, container object.Ref) (map[string]object.Ref, error) {
	if container.IsCRD() {
		return c.instances(ctx, c.definitions[container.Name])
	}
	namespace := container.Name
	if member, found := c.stayingIn(namespace); found {
		return map[string]object.Ref{namespace: member}, nil
	}
	for _, name := range slices.Sorted(maps.Keys(c.definitions)) {
		others, err := c.instances(ctx, c.definitions[name])
		if err != nil {
			return nil, err
		}
		if other, found := others[namespace]; found {
			return map[string]object.Ref{namespace: other}, nil
		}
	}
	return c.list(ctx, cluster.Target{Resource: claimResource, Namespace: namespace})
}

func (c *contents) stayingIn(namespace string) (object.Ref, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	ref, found := c.staying[namespace]
	return ref, found
}

func (c *contents) instances(ctx context.Context, d *definition) (map[string]object.Ref, error) {
	d.once.Do(func() {
		var resource cluster.Resource
		resource, d.err = c.engine.DefinedBy(ctx, d.ref)
		if resource.Kind != "" {
			d.others, d.err = c.list(ctx, cluster.Target{Resource: resource})
		}
	})
	return d.others, d.err
}

// list returns one object that must stay for each namespace of a collection.
func (c *contents) list(ctx context.Context, collection cluster.Target) (map[string]object.Ref, error) {
	others := map[string]object.Ref{}
	for item, err := range c.engine.Cluster().List(ctx, collection, cluster.Query{MetadataOnly: true}) {
		if err != nil {
			return nil, err
		}
		if _, found := others[item.Ref().Namespace]; !found && c.mustStay(item) {
			others[item.Ref().Namespace] = item.Ref()
		}
	}
	return others, nil
}

// mustStay is false for an object that goes in any case: by the bundle's delete, or with its owners.
func (c *contents) mustStay(live object.Object) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	owners := live.Maps("metadata", "ownerReferences")
	stays := func(owner object.Object) bool { return !c.going[owner.String("uid")] }
	goesWithOwners := len(owners) > 0 && !slices.ContainsFunc(owners, stays)
	return !live.Terminating() && !c.going[live.UID()] && !goesWithOwners
}
