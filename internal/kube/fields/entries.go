package fields

import (
	"bytes"
	"maps"
	"slices"

	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/claims"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// Entry is one entry of managedFields: https://kubernetes.io/docs/reference/using-api/server-side-apply/#field-management
type Entry struct {
	Manager string
	Class   Class
	// Applied tells a server-side apply from any other write.
	Applied     bool
	Subresource string
	Fields      *fieldpath.Set
	// stored has the rest of the entry, such as its time and API version.
	stored object.Object
	// samples holds one step of each set within Fields that has been looked at.
	samples map[*fieldpath.Set]fieldpath.PathElement
}

// Entries is an object's managedFields. Ownership moves by editing them, and writing them back.
type Entries []Entry

// EntriesOf reads an object's managedFields.
func EntriesOf(live object.Object, managers Managers) Entries {
	var all Entries
	marks := claims.Of(live)
	for _, stored := range live.Maps("metadata", "managedFields") {
		entry := Entry{
			Manager:     stored.String("manager"),
			Applied:     stored.String("operation") == "Apply",
			Subresource: stored.String("subresource"),
			Fields:      fieldpath.NewSet(),
			stored:      stored,
			samples:     map[*fieldpath.Set]fieldpath.PathElement{},
		}
		entry.Class = managers.ClassOf(marks, entry.Manager, entry.Subresource)
		// The server stores no entry that it cannot read itself.
		_ = entry.Fields.FromJSON(bytes.NewReader(object.JSON(stored["fieldsV1"])))
		all = append(all, entry)
	}
	return all
}

// Split parts the entries that pass a test from the rest.
func (all Entries) Split(picks func(Entry) bool) (picked, rest Entries) {
	for _, entry := range all {
		if picks(entry) {
			picked = append(picked, entry)
		} else {
			rest = append(rest, entry)
		}
	}
	return picked, rest
}

// Union returns all that the entries claim.
func (all Entries) Union() *fieldpath.Set {
	union := fieldpath.NewSet()
	for _, entry := range all {
		union = union.Union(entry.Fields)
	}
	return union
}

// As joins the entries into one of a manager, or into none if there are none.
func (all Entries) As(manager string, applied bool) Entries {
	if len(all) == 0 {
		return nil
	}
	joined := all[0]
	joined.Manager = manager
	joined.Applied = applied
	joined.Fields = all.Union()
	return Entries{joined}
}

// Changed returns the entries with other fields.
func (all Entries) Changed(change func(*fieldpath.Set) *fieldpath.Set) Entries {
	changed := slices.Clone(all)
	for i := range changed {
		changed[i].Fields = change(changed[i].Fields)
	}
	return changed
}

// Into returns an object with these entries, or the object itself if it has them already.
// An entry that claims nothing is dropped.
func (all Entries) Into(live object.Object) object.Object {
	_, all = all.Split(func(entry Entry) bool { return entry.Fields.Empty() })
	_, old := EntriesOf(live, Managers{}).Split(func(entry Entry) bool { return entry.Fields.Empty() })
	if len(all) == len(old) && !slices.ContainsFunc(all, old.Lacks) {
		return live
	}
	var list []any
	for _, entry := range all {
		list = append(list, entry.encoded())
	}
	if len(list) == 0 {
		// The server takes an empty list for no change: https://kubernetes.io/docs/reference/using-api/server-side-apply/#clearing-managedfields
		list = append(list, map[string]any{})
	}
	next := maps.Clone(live)
	next.Set(maps.Clone(live.Map("metadata")), "metadata")
	next.Set(list, "metadata", "managedFields")
	return next
}

// Lacks reports whether no entry has the same manager and fields as another.
func (all Entries) Lacks(e Entry) bool {
	return !slices.ContainsFunc(all, func(other Entry) bool {
		return e.Manager == other.Manager && e.Applied == other.Applied && e.Fields.Equals(other.Fields)
	})
}

func (e Entry) encoded() map[string]any {
	encoded := maps.Clone(e.stored)
	encoded["manager"] = e.Manager
	encoded["operation"] = "Update"
	if e.Applied {
		encoded["operation"] = "Apply"
	}
	data, _ := e.Fields.ToJSON() // It holds only what was read from JSON.
	tree, _ := object.FromJSON(data)
	encoded.Set(tree, "fieldsV1")
	return encoded
}
