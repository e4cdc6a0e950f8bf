package bundle

import (
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/builtin"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/describe"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// Action is what a plan does with an object. Policies read these words.
type Action string

// The actions.
const (
	Add             Action = "add"
	ChangeOrReplace Action = "change or replace"
	Change          Action = "change"
	Replace         Action = "replace"
	Repair          Action = "repair"
	Prune           Action = "prune"
	Delete          Action = "delete"
	Forget          Action = "forget"
	Run             Action = "run"
	// Defer is for a hook that only a later run starts.
	Defer Action = "defer"
)

// Entry is one object in a plan.
type Entry struct {
	Action Action
	Ref    object.Ref
	Reason string
	// Step names its place in the schedule, such as "pre-upgrade" or "wave -1". It is empty without hooks and waves.
	Step string
	// Edits are its changed paths, and Details the lines that follow them.
	Edits   []describe.Edit
	Details []string
	// Security says that RBAC or pod security changes in a way that no edit tells: by a new object, or a repair.
	Security bool

	// plural is that of a custom resource, if it is known.
	plural string
	// hookKey is that of the document of a hook.
	hookKey string
}

func (p *Plan) add(entry Entry) {
	entry.Ref = p.scoped(entry.Ref)
	p.Entries = append(p.Entries, entry)
}

// clusterScoped returns the custom kinds that the documents define, or the record knows, as cluster-scoped.
func (r *Record) clusterScoped(all Documents) map[string]bool {
	kinds := map[string]bool{}
	for _, d := range all {
		if d.Ref().IsCRD() && d.head.Object.String("spec", "scope") == "Cluster" {
			kinds[d.head.Object.String("spec", "names", "kind")+"."+d.head.Object.String("spec", "group")] = true
		}
	}
	for _, m := range r.members {
		resolved, known := m.record.Resolve(m.ref)
		if known && resolved.Namespace == "" {
			kinds[m.ref.GroupKind()] = true
		}
	}
	return kinds
}

// scoped leaves out a namespace that the object's kind does not have, as override_namespace gives one to all.
func (p *Plan) scoped(ref object.Ref) object.Ref {
	kind, builtIn := builtin.Lookup(ref.APIVersion, ref.Kind)
	if builtIn && !kind.Namespaced || p.clusterScoped[ref.GroupKind()] {
		ref.Namespace = ""
	}
	return ref
}
