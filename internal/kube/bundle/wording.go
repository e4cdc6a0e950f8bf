package bundle

import (
	"fmt"
	"strings"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/builtin"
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
)

// Entry is one object in a plan.
type Entry struct {
	Action Action
	Ref    object.Ref
	Reason string
	// Step names the part of the schedule that it belongs to.
	Step string
	// Details are its changed paths.
	Details []string

	// plural is that of a custom resource, if it is known.
	plural string
}

func (p *Plan) add(entry Entry) {
	entry.Ref = p.scoped(entry.Ref)
	p.Entries = append(p.Entries, entry)
}

// Lines renders a plan, and ends with the number of objects for each action.
func (p *Plan) Lines() []string {
	var lines, totals []string
	counts := map[Action]int{}
	for _, entry := range p.Entries {
		counts[entry.Action]++
		line := string(entry.Action) + " " + entry.Ref.String()
		if entry.Reason != "" {
			line += " (" + entry.Reason + ")"
		}
		lines = append(lines, line)
		for _, detail := range entry.Details {
			lines = append(lines, "    "+detail)
		}
	}
	for _, action := range []Action{Add, ChangeOrReplace, Change, Replace, Repair, Prune, Delete, Forget, Run} {
		if counts[action] > 0 {
			totals = append(totals, fmt.Sprintf("%d to %s", counts[action], action))
		}
	}
	if len(totals) == 0 {
		return nil
	}
	return append(lines, "Total: "+strings.Join(totals, ", ")+".")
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
