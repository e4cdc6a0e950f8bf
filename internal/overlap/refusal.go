package overlap

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/kubemux/terraform-provider-kubemux/internal/explain"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/engine"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/visit"
)

const summary = "The plan would delete data that is still wanted"

// report warns of what is missed, and fails for what is lost. It names each object once in a plan.
func (r *Registry) report(ctx context.Context, meetings []meeting) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	// The worst outcome of an object is the one to name.
	slices.SortStableFunc(meetings, func(a, b meeting) int { return int(b.outcome - a.outcome) })
	var refused []meeting
	var renamed, dropped []object.Ref
	for _, m := range meetings {
		if m.outcome == stays || r.reported[m.leaver.ref] {
			continue
		}
		r.reported[m.leaver.ref] = true
		switch {
		case m.outcome == lost && !r.Allowed.Has(m.leaver.ref):
			refused = append(refused, m)
		case m.wanter.role == Holds:
			dropped = append(dropped, m.leaver.ref)
		default:
			renamed = append(renamed, m.leaver.ref)
		}
	}
	if len(renamed) > 0 {
		r.renames++
		rename.warn(ctx, renamed, r.renames)
	}
	if len(dropped) > 0 {
		r.losses++
		loss.warn(ctx, dropped, r.losses)
	}
	if len(refused) == 0 {
		return nil
	}
	return refusal(refused)
}

// refusal words the error. The advice is for the first object, since one edit is mostly the cause of all.
func refusal(refused []meeting) error {
	refs := make([]object.Ref, len(refused))
	entries := make([]string, len(refused))
	for i, m := range refused {
		refs[i] = m.leaver.ref
		entries[i] = entryFor(m.leaver.ref)
	}
	if len(entries) > maxListed {
		entries = []string{allowAll}
	}
	first := refused[0]
	listed := list(refs[:1])
	if len(refs) > 1 {
		listed += "\nThese would be lost too:\n\n" + list(refs[1:])
	}
	return explain.Problemf(summary,
		"%s\n\n%s\n%s\n\nTo delete all the same, plan and apply with\n\n  KUBEMUX_ALLOW_DELETE=%s\n\nNothing was changed",
		first.cause(), listed, first.advice(refused), strings.Join(entries, ","))
}

func (m meeting) cause() string {
	leaver := "A " + m.leaver.Type + " deletes"
	switch m.leaver.role {
	case MayDelete:
		leaver = "A " + m.leaver.Type + " whose body is not known yet may delete"
	case Replaces:
		leaver = "A " + m.leaver.Type + " replaces"
	}
	switch {
	case m.isWithin():
		return fmt.Sprintf("%s the following, and with it %s, which holds data and which a %s still manages:", leaver, m.wanter.ref, m.wanter.Type)
	case m.wanter.role == MayCreate:
		return fmt.Sprintf("%s the following, which holds data. A %s whose body is not known yet may create it again:", leaver, m.wanter.Type)
	case m.wanter.role == Creates:
		return fmt.Sprintf("%s the following, which holds data, and another address, a %s, creates it:", leaver, m.wanter.Type)
	}
	return fmt.Sprintf("%s the following, which holds data, and another address, a %s, still manages it:", leaver, m.wanter.Type)
}

// advice has the block to paste. Terraform does not tell a provider the addresses, so OLD and NEW stand for them.
func (m meeting) advice(refused []meeting) string {
	isRename := m.wanter.role != Holds && !m.isWithin()
	switch {
	case m.leaver.role == Replaces:
		return "Undo the edit that calls for the replacement, or first take the other resource out of the configuration."
	case m.leaver.Bundle != "" && !m.leaver.Removed:
		return "To keep it, add this to the bundle that it leaves, for one apply:\n" + rulesFor(m.leaver.Bundle, refused) + m.importAdvice()
	case isRename && m.canMove():
		return fmt.Sprintf("To keep it, add this block with the two addresses, each with its key if it has one:\n\n"+
			"  moved {\n    from = %s.OLD\n    to   = %s.NEW\n  }", m.leaver.Type, m.wanter.Type) + m.shiftAdvice()
	}
	advice := fmt.Sprintf("To keep it, add this block with the address of the resource that goes:\n\n"+
		"  removed {\n    from = %s.OLD\n    lifecycle {\n      destroy = false\n    }\n  }\n\n"+
		"For one instance of count or for_each, or a resource that now names another object, run `terraform state rm` on its address instead.", m.leaver.Type)
	if m.isWithin() && m.leaver.Bundle == "" {
		// The create half of a rename may be planned after this.
		advice = "If that resource was only renamed, add a moved block and nothing else. Otherwise:\n\n" + advice
	}
	if m.leaver.Bundle != "" {
		advice += " A bundle that is forgotten leaves its claims behind. To avoid that, first apply it once more with apply_only = true."
	}
	return advice + m.importAdvice()
}

// importAdvice is for the types that do not adopt an object.
func (m meeting) importAdvice() string {
	if m.wanter.role == Holds || m.isWithin() || strings.HasPrefix(m.wanter.Type, "kubectl_") {
		return ""
	}
	return "\n\nGive the new " + m.wanter.Type + " an import block too."
}

// canMove reports whether a moved block can go from the one resource to the other.
func (m meeting) canMove() bool {
	takesAnySingle := m.wanter.Type == "kubectl_manifest" || m.wanter.Type == "kubernetes_manifest"
	bothTyped := isTyped(m.leaver.Type) && isTyped(m.wanter.Type)
	return m.leaver.Type == m.wanter.Type || bothTyped || takesAnySingle && m.leaver.Bundle == ""
}

func isTyped(resourceType string) bool {
	return strings.HasPrefix(resourceType, "kubernetes_") && resourceType != "kubernetes_manifest"
}

func (m meeting) shiftAdvice() string {
	if m.leaver.Bundle != "" {
		return ""
	}
	return "\n\nIf the items of a count have shifted, change it to for_each, with such a block from each old index to its key."
}

// rulesFor returns a rule for each object that a bundle would delete.
func rulesFor(bundle string, refused []meeting) string {
	var rules string
	for _, m := range refused[:min(len(refused), maxListed)] {
		if m.leaver.Bundle == bundle {
			rules += fmt.Sprintf("\n  rule {\n    kind       = %q\n    name       = %q\n    apply_only = true\n  }", m.leaver.ref.Kind, m.leaver.ref.Name)
		}
	}
	return rules
}

// checkTriggered refuses the create half of a replacement that no edit calls for, while the cluster is unknown.
// Each resource then plans an update, which sets off every replace_triggered_by. A bundle keeps its data by itself.
func (r *Registry) checkTriggered(ctx context.Context, intent Intent) error {
	creates := intent.Objects[Creates]
	// Of all creates, only the second half of a replacement has a place.
	if len(creates) == 0 || visit.PlaceOf(ctx) != visit.Unknown || !engine.MayHoldData(creates[0]) {
		return nil
	}
	ref := resolved(creates[0])
	r.mu.Lock()
	defer r.mu.Unlock()
	wasToStay := func(u use) bool {
		return u.role == Holds && u.Bundle == "" && u.Type == intent.Type && isSame(u.ref, ref)
	}
	at := slices.IndexFunc(r.byName[keyOf(ref)], wasToStay)
	if at < 0 || r.Allowed.Has(r.byName[keyOf(ref)][at].ref) {
		return nil
	}
	ref = r.byName[keyOf(ref)][at].ref
	return explain.Problemf(summary, "%s may hold data, and is to be replaced while the provider block is not known. "+
		"Each resource plans an update then, which sets off replace_triggered_by even if nothing changes.\n\n"+
		"Apply what the provider block depends on first, with -target. To replace it all the same, plan and apply with\n\n"+
		"  KUBEMUX_ALLOW_DELETE=%s\n\nNothing was changed", ref, entryFor(ref))
}
