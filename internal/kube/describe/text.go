package describe

import (
	"fmt"
	"strings"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/fields"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

const (
	// contextLines is how many unchanged lines are shown on each side of an edit.
	contextLines = 1
	// maxTextLines is the most changed lines shown of one text.
	maxTextLines = 12
)

// isLongText reports whether a change is best shown line by line. Masking must have left the lines as they were.
func isLongText(change fields.Change) bool {
	old, wasText := change.Old.(string)
	current, isText := change.New.(string)
	breaks := func(text any) int { return strings.Count(object.Text(text), "\n") }
	if !wasText || !isText || max(len(old), len(current)) <= MaxValue || breaks(old)+breaks(current) == 0 {
		return false
	}
	return breaks(old) == breaks(change.Shown.Old) && breaks(current) == breaks(change.Shown.New)
}

// textEdit shows the changed lines of a long text. They are found before masking, so that a changed secret is among them.
func textEdit(change fields.Change) string {
	lines := func(text any) []string { return strings.Split(object.Text(text), "\n") }
	old, current := lines(change.Shown.Old), lines(change.Shown.New)
	var page textPage
	all := gaps(lines(change.Old), lines(change.New))
	for i, g := range all {
		next := len(current)
		if current[next-1] == "" && g.to < next {
			// What follows the last line break is no line.
			next--
		}
		if i+1 < len(all) {
			next = all[i+1].from
		}
		page.addGap(old, current[:next], g)
	}
	if page.cut > 0 {
		page.rows = append(page.rows, "  and "+counted(page.cut, "more changed line"))
	}
	return change.Path.String() + ":\n" + strings.Join(page.rows, "\n")
}

// textPage collects the rows that show the edit of one text.
type textPage struct {
	rows []string
	// shown and cut count changed lines.
	shown, cut int
	// next is the first line of the new text that no row has passed.
	next int
}

// addGap shows one edit with its context. The new text is given only up to the next edit.
func (p *textPage) addGap(old, current []string, g gap) {
	removed, added := old[g.oldFrom:g.oldTo], current[g.from:g.to]
	room := maxTextLines - p.shown
	// A long removal leaves room for what takes its place.
	shownRemoved := min(len(removed), max(room/2, room-len(added)))
	shownAdded := min(len(added), room-shownRemoved)
	p.shown += shownRemoved + shownAdded
	p.cut += len(removed) + len(added) - shownRemoved - shownAdded
	if room == 0 {
		return
	}
	for i := max(g.from-contextLines, p.next); i < g.from; i++ {
		p.addRow(" ", i, current[i], current[i])
	}
	for i, line := range removed[:shownRemoved] {
		p.addRow("-", g.oldFrom+i, line, counterpart(added, i, line))
	}
	for i, line := range added[:shownAdded] {
		p.addRow("+", g.from+i, line, counterpart(removed, i, line))
	}
	p.next = min(g.to+contextLines, len(current))
	for i := g.to; i < p.next; i++ {
		p.addRow(" ", i, current[i], current[i])
	}
}

// addRow shows a long line from where it departs from the other one.
func (p *textPage) addRow(sign string, index int, line, other string) {
	shown, against := show(line), show(other)
	from := 0
	if string(shown) != string(against) {
		from = excerptStart(shown, against)
	}
	p.rows = append(p.rows, fmt.Sprintf("  line %d: %s %s", index+1, sign, excerpt(shown, from)))
}

// counterpart returns the line at the same place on the other side of a gap, or else the line itself.
func counterpart(others []string, i int, line string) string {
	if i < len(others) {
		return others[i]
	}
	return line
}

func counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
