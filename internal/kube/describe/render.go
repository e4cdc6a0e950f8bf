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
	// MaxLines is the most changes that a plan lists for one object.
	MaxLines = 40
	// MaxValue is the most characters shown of one value.
	MaxValue = 120
	// lead is how much is shown before the first difference of two long values.
	lead = 30
)

// Lines describes changes, one to a line. A long text takes several.
func Lines(changes []fields.Change) []string {
	var all []string
	for _, change := range changes[:min(len(changes), MaxLines)] {
		// Terraform would normalise the text, and then find it changed at apply.
		all = append(all, strings.Split(norm.NFC.String(line(change)+remark(change)), "\n")...)
	}
	if rest := len(changes) - MaxLines; rest > 0 {
		all = append(all, fmt.Sprintf("and %d more paths", rest))
	}
	return all
}

func line(change fields.Change) string {
	shown := change.Shown
	isHidden := shown != nil && (shown.Old == notice.Hidden || shown.New == notice.Hidden)
	switch {
	case change.Words != "" && !isHidden:
		return change.Words + retyping(change)
	case shown != nil && isLongText(change) && !isHidden:
		return textEdit(change)
	}
	return change.Path.String() + ": " + Values(change)
}

// Values describes a change without its path.
func Values(change fields.Change) string {
	switch {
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

// Paths lists the paths of some changes, and counts those beyond MaxLines.
func Paths(changes []fields.Change) []string {
	paths := make([]string, len(changes))
	for i, change := range changes {
		paths[i] = change.Path.String()
	}
	return AtMost(paths)
}

// AtMost cuts a list of paths at MaxLines, and counts the rest.
func AtMost(paths []string) []string {
	if len(paths) <= MaxLines {
		return paths
	}
	return append(slices.Clip(paths[:MaxLines]), fmt.Sprintf("and %d more paths", len(paths)-MaxLines))
}

// unescape undoes encoding/json's escapes for HTML. The first pair steps over an escaped backslash.
var unescape = strings.NewReplacer(`\\`, `\\`, `\u003c`, "<", `\u003e`, ">", `\u0026`, "&")

func show(value any) []rune {
	switch value {
	case nil:
		return []rune("(absent)")
	case notice.Hidden:
		return []rune(notice.Hidden)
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
	for _, change := range slices.Backward(changes[:min(len(changes), MaxLines)]) {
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
