package bundle

import (
	"maps"
)

// rekey finds the members whose documents have gained, lost or changed a namespace that their kind
// does not have. Such an object has not left the bundle.
func (r *Record) rekey(all Documents) {
	strays := map[string]string{}
	for key, ref := range r.leaving(all) {
		resolved, known := r.members[key].record.Resolve(ref)
		if known && resolved.Namespace == "" {
			strays[ref.Scoped(false).Key()] = key
		}
	}
	if len(strays) == 0 {
		return
	}
	found := map[string]*member{}
	for key, d := range all {
		old, isStray := strays[d.Ref().Scoped(false).Key()]
		if !isStray || r.members[old] == nil {
			continue
		}
		if r.members[key] == nil {
			found[key] = r.members[old]
		}
		delete(r.members, old)
	}
	maps.Copy(r.members, found)
}

// applied returns the member that a key has been applied as, or nil. An inherited one has not been.
func (r *Record) applied(key string) *member {
	m := r.members[key]
	if m == nil || m.record.UID() == "" {
		return nil
	}
	return m
}
