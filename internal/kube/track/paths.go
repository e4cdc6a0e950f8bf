package track

import (
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/engine"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/fields"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// pathsOf leaves out the changes between an absent value and an empty one, such as data: {}.
func pathsOf(changes []fields.Change) []object.Path {
	isNothing := func(value any) bool { return value == nil || object.IsEmpty(value) }
	var paths []object.Path
	for _, change := range changes {
		if !isNothing(change.Old) || !isNothing(change.New) {
			paths = append(paths, change.Path)
		}
	}
	return paths
}

// driftedPaths returns the paths that the last refresh found changed.
func (r *Record) driftedPaths() []object.Path {
	var paths []object.Path
	for _, text := range r.stored.Drifted {
		if path, err := object.ParsePath(text); err == nil {
			paths = append(paths, path)
		}
	}
	return paths
}

// editsOfIgnored finds, without the last body, the ignored fields that an apply sets since their configured values have changed.
func (r *Record) editsOfIgnored(eng *engine.Engine, b Body, desired, live object.Object) []fields.Change {
	if len(b.Ignore) == 0 {
		return nil
	}
	write := fields.Write{
		ServerSide: b.Method.ServerSide,
		Unchanged:  func(n *fields.Node) bool { return r.stored.Held.Unchanged(r.stored.UID, n) },
	}
	merged := b.pair(eng, engine.RecordedBody(live, b.Method), desired, live).Merge(write).Object
	return fields.Where(fields.Diff(live, merged), func(change fields.Change) bool { return b.Ignore.Cover(change.Path) })
}
