package bundle

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/describe"
)

const (
	// maxRelabelled is how many objects that only get shared labels and annotations still have a line each.
	maxRelabelled = 40
	// maxWidth is the length up to which a line takes more of them.
	maxWidth = 200
)

// Lines renders a plan: what is deleted or replaced, then what changes RBAC or pod security, then
// the rest in the order of the apply. It ends with the number of objects for each action.
// docs/guides/plans.md promises policies the form of these lines.
func (p *Plan) Lines() []string {
	if len(p.Entries) == 0 {
		return nil
	}
	rows, shared := shareEdits(p.Entries)
	var destructive, security, rest []string
	var scheduled []row
	for _, change := range shared {
		if change.security {
			security = append(security, change.lines()...)
		} else {
			rest = append(rest, change.lines()...)
		}
	}
	for _, r := range rows {
		switch {
		case r.destroys():
			destructive = append(destructive, r.lines()...)
		case r.affectsSecurity():
			security = append(security, r.lines()...)
		default:
			scheduled = append(scheduled, r)
		}
	}
	return slices.Concat(destructive, security, rest, scheduleLines(scheduled), []string{p.total()})
}

func (p *Plan) total() string {
	counts := map[Action]int{}
	for _, entry := range p.Entries {
		counts[entry.Action]++
	}
	var totals []string
	for _, action := range []Action{Add, ChangeOrReplace, Change, Replace, Repair, Prune, Delete, Forget, Run, Defer} {
		if counts[action] > 0 {
			totals = append(totals, fmt.Sprintf("%d to %s", counts[action], action))
		}
	}
	return "Total: " + strings.Join(totals, ", ") + "."
}

func (r row) destroys() bool {
	return slices.Contains([]Action{Prune, Delete, Replace, ChangeOrReplace}, r.Action)
}

func (r row) affectsSecurity() bool {
	own := slices.ContainsFunc(r.Edits, func(edit describe.Edit) bool { return edit.Security })
	return r.Security || own || slices.ContainsFunc(r.shares, func(shared *sharedChange) bool { return shared.security })
}

func (r row) inStepWith(other row) bool {
	return r.Step == other.Step && (r.Action == Run) == (other.Action == Run)
}

// scheduleLines renders rows in their order. Where many objects are only relabelled, those of one step, kind and
// namespace share lines. A policy that reads one name to a line then still sees each kind and namespace.
func scheduleLines(rows []row) []string {
	relabelled := slices.DeleteFunc(slices.Clone(rows), func(r row) bool { return !r.onlyRelabelled() })
	type likeness struct{ kind, namespace, remark string }
	// open has the lines that take more names.
	open := map[likeness]int{}
	var lines []string
	for i, r := range rows {
		if i > 0 && !r.inStepWith(rows[i-1]) {
			open = map[likeness]int{}
		}
		if len(relabelled) <= maxRelabelled || !r.onlyRelabelled() {
			lines = append(lines, r.lines()...)
			continue
		}
		like := likeness{r.Ref.GroupKind(), r.Ref.Namespace, r.remark()}
		name := strings.TrimPrefix(r.Ref.String(), r.Ref.Kind)
		if at, found := open[like]; found && len(lines[at])+len(name) <= maxWidth {
			lines[at] = strings.TrimSuffix(lines[at], like.remark) + name + like.remark
			continue
		}
		open[like] = len(lines)
		lines = append(lines, r.heading())
	}
	return lines
}

func (r row) lines() []string {
	return append([]string{r.heading()}, indented(slices.Concat(describe.LinesOf(r.Edits), r.Details))...)
}

func (r row) heading() string { return string(r.Action) + " " + r.Ref.String() + r.remark() }

// remark is what follows the name.
func (r row) remark() string {
	var parts, numbers []string
	// A hook's reason starts with its phase.
	if r.Step != "" && !strings.HasPrefix(r.Reason, r.Step) {
		parts = append(parts, r.Step)
	}
	if r.Reason != "" {
		parts = append(parts, r.Reason)
	}
	var remark string
	if len(parts) > 0 {
		remark = " (" + strings.Join(parts, ", ") + ")"
	}
	for _, shared := range r.shares {
		numbers = append(numbers, strconv.Itoa(shared.number))
	}
	if len(numbers) > 0 {
		remark += " [shared " + strings.Join(numbers, ", ") + "]"
	}
	return remark
}

func (s *sharedChange) lines() []string {
	heading := fmt.Sprintf("[shared %d] in %d objects:", s.number, s.objects)
	return append([]string{heading}, indented(describe.LinesOf(s.edits))...)
}

func indented(lines []string) []string {
	all := make([]string, len(lines))
	for i, line := range lines {
		all[i] = "    " + line
	}
	return all
}
