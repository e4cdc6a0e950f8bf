// Package migration lets a CRD drop a version that its status.storedVersions lists. It has the server store
// every object again, and then trims that list:
// https://kubernetes.io/docs/tasks/extend-kubernetes/custom-resources/custom-resource-definition-versioning/#upgrade-existing-objects-to-a-new-stored-version
//
// It keeps no record. The list is trimmed last, so a migration that ends early is still due, and starts over.
package migration

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/cluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// Migration is what must happen before a CRD can take a new body. Call Check, then write Intermediate, then call Run.
type Migration struct {
	// Dropped lists the stored versions that the body lacks.
	Dropped []string
	// Storage is the version in which the objects are stored afterwards.
	Storage string
	// Intermediate is nil unless the body drops the present storage version. It is the body with the dropped versions still in it.
	Intermediate object.Object

	live, desired object.Object
}

// RefusedError reports a migration that cannot be made without harm. Its text gives the next step.
type RefusedError struct {
	CRD    object.Ref
	Reason string
}

func (e *RefusedError) Error() string {
	return fmt.Sprintf("%s keeps its stored versions: %s", e.CRD.Scoped(false), e.Reason)
}

func (m *Migration) refuse(format string, arguments ...any) error {
	return &RefusedError{CRD: m.live.Ref(), Reason: fmt.Sprintf(format, arguments...)}
}

// Between returns the migration from a live CRD, which may be nil, to a body. It is nil if none is needed.
func Between(live, desired object.Object) (*Migration, error) {
	m := &Migration{live: live, desired: desired, Storage: storageVersion(live)}
	for _, name := range storedVersions(live) {
		if version(desired, name) == nil {
			m.Dropped = append(m.Dropped, name)
		}
	}
	// The server has its own words for a body without a storage version.
	if len(m.Dropped) == 0 || live.Terminating() || storageVersion(desired) == "" {
		return nil, nil
	}
	if slices.Contains(m.Dropped, m.Storage) {
		m.Storage = storageVersion(desired)
		m.Intermediate = intermediate(live, desired)
	}
	if !serves(m.definition(), m.Storage) {
		return nil, m.refuse("its storage version %s is not served, and a write through another version could lose fields. Serve it first", m.Storage)
	}
	if m.Intermediate != nil && convertsByWebhook(m.Intermediate) && (!convertsByWebhook(live) || !serves(live, m.Storage)) {
		// CRDs are applied before workloads. Every write of an object would fail until the webhook knows the version.
		return nil, m.refuse("nothing shows that its conversion webhook can convert to %s yet. "+
			"Add that version and its webhook in one apply, and drop %s in the next", m.Storage, strings.Join(m.Dropped, " and "))
	}
	return m, nil
}

// definition returns the CRD that is in force while the objects are written.
func (m *Migration) definition() object.Object {
	if m.Intermediate != nil {
		return m.Intermediate
	}
	return m.live
}

func intermediate(live, desired object.Object) object.Object {
	body := desired.Copy()
	versions := body.List("spec", "versions")
	for _, old := range live.Maps("spec", "versions") {
		if version(desired, old.String("name")) == nil {
			kept := maps.Clone(old)
			kept["storage"] = false
			versions = append(versions, map[string]any(kept))
		}
	}
	body.Set(versions, "spec", "versions")
	if convertsByWebhook(live) {
		// A release often drops its webhook with the old version. The stored objects still need the one that runs now.
		body.Set(live.Field("spec", "conversion"), "spec", "conversion")
	}
	return body
}

// collection returns where the CRD's objects are, in all namespaces.
func (m *Migration) collection(version string) cluster.Target {
	return cluster.Target{Resource: cluster.Resource{
		APIVersion: m.live.String("spec", "group") + "/" + version,
		Kind:       m.live.String("spec", "names", "kind"),
		Plural:     m.live.String("spec", "names", "plural"),
		Namespaced: m.live.String("spec", "scope") == "Namespaced",
	}}
}

// version returns an entry of spec.versions, or nil.
func version(crd object.Object, name string) object.Object {
	for _, each := range crd.Maps("spec", "versions") {
		if each.String("name") == name {
			return each
		}
	}
	return nil
}

func serves(crd object.Object, name string) bool { return version(crd, name)["served"] == true }

func storageVersion(crd object.Object) string {
	for _, each := range crd.Maps("spec", "versions") {
		if each["storage"] == true {
			return each.String("name")
		}
	}
	return ""
}

func storedVersions(crd object.Object) []string {
	var names []string
	for _, name := range crd.List("status", "storedVersions") {
		names = append(names, object.Text(name))
	}
	return names
}

func convertsByWebhook(crd object.Object) bool {
	return crd.String("spec", "conversion", "strategy") == "Webhook"
}
