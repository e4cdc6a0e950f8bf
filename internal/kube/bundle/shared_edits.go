package bundle

import (
	"fmt"
	"slices"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/describe"
)

// minSharers is how many objects must have an edit for it to be shown only once.
const minSharers = 3

// sharedChange is the edits that the very same objects have.
type sharedChange struct {
	// number is what their lines call it, from 1.
	number   int
	edits    []describe.Edit
	objects  int
	security bool
}

// row is an entry without the edits that it shares.
type row struct {
	Entry
	shares []*sharedChange
}

// shareEdits takes out of the entries what many of them have in common.
func shareEdits(entries []Entry) ([]row, []*sharedChange) {
	sharers := map[describe.Edit][]int{}
	for i, entry := range entries {
		for _, edit := range entry.Edits {
			if _, counted := slices.BinarySearch(sharers[edit], i); edit.Comparable && !counted {
				sharers[edit] = append(sharers[edit], i)
			}
		}
	}
	rows := make([]row, len(entries))
	for i, entry := range entries {
		rows[i].Entry = entry
		rows[i].Edits = slices.DeleteFunc(slices.Clone(entry.Edits), func(edit describe.Edit) bool { return len(sharers[edit]) >= minSharers })
	}
	var all []*sharedChange
	bySharers := map[string]*sharedChange{}
	for _, entry := range entries {
		for _, edit := range entry.Edits {
			places := sharers[edit]
			if len(places) < minSharers {
				continue
			}
			delete(sharers, edit)
			key := fmt.Sprint(edit.Security, places)
			if bySharers[key] == nil {
				bySharers[key] = &sharedChange{number: len(all) + 1, objects: len(places), security: edit.Security}
				all = append(all, bySharers[key])
				for _, i := range places {
					rows[i].shares = append(rows[i].shares, bySharers[key])
				}
			}
			bySharers[key].edits = append(bySharers[key].edits, edit)
		}
	}
	return rows, all
}

// onlyRelabelled reports whether nothing but shared labels and annotations of an object change.
func (r row) onlyRelabelled() bool {
	goesDeeper := func(shared *sharedChange) bool {
		return slices.ContainsFunc(shared.edits, func(edit describe.Edit) bool { return !edit.Marking })
	}
	onlyShares := len(r.shares) > 0 && len(r.Edits)+len(r.Details) == 0
	return r.Action == Change && onlyShares && !slices.ContainsFunc(r.shares, goesDeeper)
}
