package bundle

import (
	"slices"
	"strings"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/builtin"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/track"
)

// Drift has a sorted line for each object that the last refresh found changed or gone. It shows no value.
func (r *Record) Drift() []string {
	var lines []string
	for _, id := range r.stillGone() {
		gone := member{ref: refOf(id), record: &track.Record{}}
		lines = append(lines, gone.name()+": gone")
	}
	for _, m := range r.members {
		if found := m.drift(); found != "" {
			lines = append(lines, m.name()+": "+found)
		}
	}
	slices.Sort(lines)
	return lines
}

// stillGone returns the import ids of the objects that were found gone, and that no apply has made again.
func (r *Record) stillGone() []string {
	if !r.incomplete {
		return nil
	}
	gone := slices.Sorted(slices.Values(r.gone))
	return slices.DeleteFunc(gone, func(id string) bool { return r.members[builtin.Key(refOf(id))] != nil })
}

// name leaves out a namespace that the object's kind does not have.
func (m *member) name() string {
	if resolved := m.resolved(); resolved.Namespace == "" {
		return resolved.String()
	}
	return m.ref.String()
}

func (m *member) drift() string {
	switch {
	case m.record.UID() == "":
		return ""
	case m.record.Terminating():
		return "being deleted"
	case len(m.record.Drifted()) > 0:
		return strings.Join(m.record.Drifted(), ", ")
	case m.record.Recreated():
		return "deleted and created again"
	case m.record.Unclaimed():
		return "lacks this bundle's mark"
	case m.record.Unchecked():
		return "changed, and state has no body to compare it with"
	default:
		return ""
	}
}
