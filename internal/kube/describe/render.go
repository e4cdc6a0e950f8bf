// Package describe words the changes that package fields finds. It prints only what a mask has let it show.
package describe

import (
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/fields"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/notice"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/yaml"
)

const (
	// MaxLines is the most changes that a plan lists for one object, beside those of RBAC and pod security.
	MaxLines = 40
	// MaxValue is the most characters shown of one value.
	MaxValue = 120
	// lead is how much is shown before the first difference of two long values.
	lead = 30
)

// Edit is one change in words.
type Edit struct {
	// Text has several lines for a long text.
	Text string
	// Security says that it is a change of RBAC or pod security.
	Security bool
	// Comparable says that the same text in another object tells of the same change. A masked value or a count does not.
	Comparable bool
	// Marking says that only a label or an annotation of the object itself changes.
	Marking bool
	// values tells apart two edits whose texts are cut alike. It is made of what the mask has let through.
	values object.Digest
}

var markings = object.NewPatterns("metadata.labels", "metadata.annotations")

// Tell words the changes that Listed keeps, and counts the rest.
func Tell(changes []fields.Change) []Edit {
	var edits []Edit
	listed := Listed(changes)
	for _, change := range listed {
		// Terraform would normalise the text, and then find it changed at apply.
		text := norm.NFC.String(line(change) + remark(change))
		values := object.JSON(change.Shown)
		edits = append(edits, Edit{
			Text:     text,
			values:   object.Sum(values),
			Security: change.Security,
			// This goes by what is printed, so it tells nothing of a masked value.
			Comparable: len(change.Path) > 0 && !strings.Contains(text+string(values), notice.Hidden),
			Marking:    markings.Cover(change.Path),
		})
	}
	if rest := len(changes) - len(listed); rest > 0 {
		edits = append(edits, Edit{Text: morePaths(rest)})
	}
	return edits
}

// Listed returns all changes of RBAC and pod security, and then at most MaxLines others.
func Listed(changes []fields.Change) []fields.Change {
	security := fields.Where(changes, func(change fields.Change) bool { return change.Security })
	others := fields.Where(changes, func(change fields.Change) bool { return !change.Security })
	return append(security, others[:min(len(others), MaxLines)]...)
}

// Lines describes changes, one to a line. A long text takes several.
func Lines(changes []fields.Change) []string { return LinesOf(Tell(changes)) }

// LinesOf returns the lines of some edits.
func LinesOf(edits []Edit) []string {
	var all []string
	for _, edit := range edits {
		all = append(all, strings.Split(edit.Text, "\n")...)
	}
	return all
}

func morePaths(count int) string { return fmt.Sprintf("and %d more paths", count) }

func line(change fields.Change) string {
	shown := change.Shown
	isHidden := shown != nil && (shown.Old == notice.Hidden || shown.New == notice.Hidden)
	switch {
	case change.Words != "" && !isHidden:
		return change.Words + retyping(change)
	case shown != nil && isLongText(change) && !isHidden && !change.Security:
		return textEdit(change)
	}
	return change.Path.String() + ": " + Values(change)
}

// Values describes a change without its path.
func Values(change fields.Change) string {
	switch {
	case change.Shown != nil && change.Security:
		return string(show(change.Shown.Old)) + " -> " + string(show(change.Shown.New))
	case change.Shown != nil:
		old, current := show(change.Shown.Old), show(change.Shown.New)
		from := excerptStart(old, current)
		return excerpt(old, from) + " -> " + excerpt(current, from)
	case change.Old == nil:
		return "added"
	case change.New == nil:
		return "removed"
	}
	return "changed"
}

// remark names who has added what an apply removes.
func remark(change fields.Change) string {
	switch {
	case change.Kind != fields.Added:
	case change.Owner.Class == fields.Unknown:
		return fmt.Sprintf(" (added by %q; if that is a controller, list it in the provider's controllers)", change.Owner.Manager)
	case change.Owner.Class == fields.Person:
		return fmt.Sprintf(" (added by %q)", change.Owner.Manager)
	}
	return ""
}

// Paths lists the paths of the changes that Listed keeps, and counts the rest.
func Paths(changes []fields.Change) []string {
	paths := []string{}
	for _, change := range Listed(changes) {
		paths = append(paths, change.Path.String())
	}
	if rest := len(changes) - len(paths); rest > 0 {
		paths = append(paths, morePaths(rest))
	}
	return paths
}

// AtMost cuts a list of paths at MaxLines, and counts the rest.
func AtMost(paths []string) []string {
	if len(paths) <= MaxLines {
		return paths
	}
	return append(slices.Clip(paths[:MaxLines]), morePaths(len(paths)-MaxLines))
}

// unescape undoes encoding/json's escapes for HTML. The first pair steps over an escaped backslash.
var unescape = strings.NewReplacer(`\\`, `\\`, `\u003c`, "<", `\u003e`, ">", `\u0026`, "&")

// Unread stands in fields.Shown for a live value that was not read.
var Unread = unread{}

type unread struct{}

func show(value any) []rune {
	switch value {
	case nil:
		return []rune("(absent)")
	case notice.Hidden:
		return []rune(notice.Hidden)
	case Unread:
		return []rune("(live value)")
	}
	return []rune(unescape.Replace(string(object.JSON(value))))
}

// excerptStart returns where to start showing two values so that their first difference is seen.
func excerptStart(old, current []rune) int {
	if len(old) <= MaxValue && len(current) <= MaxValue {
		return 0
	}
	common := 0
	for common < min(len(old), len(current)) && old[common] == current[common] {
		common++
	}
	return max(common-lead, 0)
}

func excerpt(text []rune, from int) string {
	if len(text) <= MaxValue && from == 0 {
		return string(text)
	}
	to := min(from+MaxValue, len(text))
	shown := string(text[from:to])
	if from > 0 {
		shown = "..." + shown
	}
	if to < len(text) {
		shown += "..."
	}
	return fmt.Sprintf("%s (%d more characters)", shown, len(text)-(to-from))
}

// Tree renders the changed paths as YAML, with the given text at each leaf.
func Tree(changes []fields.Change, leaf func(fields.Change) string) string {
	if len(changes) == 0 {
		return ""
	}
	tree := object.Object{}
	for _, change := range slices.Backward(Listed(changes)) {
		keys := make([]string, len(change.Path))
		for i, step := range change.Path {
			keys[i] = step.Key
		}
		tree.Set(leaf(change), keys...)
	}
	// A tree of strings always renders.
	text, _ := yaml.Render(tree)
	return text
}
