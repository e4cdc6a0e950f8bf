package migration

import (
	"bytes"
	"maps"
	"slices"

	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// manager writes the objects. It is left owning nothing.
const manager = "kubemux-migration"

func isOwnedByUs(o object.Object) bool {
	return slices.ContainsFunc(o.Maps("metadata", "managedFields"), func(entry object.Object) bool { return entry["manager"] == manager })
}

// ownersOf returns an object's managedFields as they must be to outlast the migration: the same managers
// with the same fields, in the storage version. The server cannot work with an entry of a version that
// is gone (https://github.com/kubernetes/kubernetes/issues/111937), and without a webhook it drops all
// entries when the object has a field that the version of one lacks.
func (m *Migration) ownersOf(o object.Object) []any {
	storage := m.collection(m.Storage).APIVersion
	var owners []any
	// Two entries that differ only in their versions become one.
	joined := map[[4]string]object.Object{}
	for _, entry := range o.Maps("metadata", "managedFields") {
		if entry["manager"] == manager {
			// An earlier migration has ended between two writes.
			continue
		}
		entry = maps.Clone(entry)
		name := object.Ref{APIVersion: entry.String("apiVersion")}.Version()
		// Under a webhook, a field may have another path in another version. So those entries change only if they must.
		if !convertsByWebhook(m.definition()) || version(m.desired, name) == nil {
			entry["apiVersion"] = storage
		}
		id := [4]string{entry.String("manager"), entry.String("operation"), entry.String("subresource"), entry.String("apiVersion")}
		if first, found := joined[id]; found {
			first["fieldsV1"] = union(first["fieldsV1"], entry["fieldsV1"])
			continue
		}
		joined[id] = entry
		owners = append(owners, map[string]any(entry))
	}
	return owners
}

// union joins two values of fieldsV1.
func union(values ...any) any {
	all := fieldpath.NewSet()
	for _, value := range values {
		set := fieldpath.NewSet()
		_ = set.FromJSON(bytes.NewReader(object.JSON(value))) // The server has written it.
		all = all.Union(set)
	}
	data, _ := all.ToJSON() // What was read can be written.
	joined, _ := object.FromJSON(data)
	return map[string]any(joined)
}
