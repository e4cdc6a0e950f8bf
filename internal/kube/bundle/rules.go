package bundle

import (
	"context"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/notice"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// Rule changes some of a bundle's documents, or the settings that they are applied with.
type Rule struct {
	Selector Selector
	// Patch is merged into each selected document. It may be nil.
	Patch object.Object

	// The lists add to those of the bundle and of earlier rules.
	Ignore    object.Patterns
	Sensitive object.Patterns

	// A nil flag leaves the setting as the bundle or an earlier rule has it.
	Force              *bool
	WaitUntilReady     *bool
	ReplaceOnImmutable *bool
	ApplyOnly          *bool
}

// Selector picks documents as they are before any patch. An empty field matches all.
type Selector struct {
	APIVersion, Kind, Namespace, Name string
	// Labels may be nil.
	Labels labels.Selector
}

// selectsByLabel reports whether an object's settings depend on its labels.
func (s Spec) selectsByLabel() bool { return len(s.Rules.withLabels) > 0 }

// warnOfIdleRules names the rules that select no document, and no object that has left the body.
func (s Spec) warnOfIdleRules(ctx context.Context) {
	all, _ := s.Documents() // The plan has read them.
	used := make([]bool, len(s.Rules.all))
	for _, d := range all {
		for i := range s.Rules.matching(d.Ref(), d.labels()) {
			used[i] = true
		}
	}
	for key, m := range s.members {
		if _, stays := all[key]; stays {
			continue
		}
		// A rule may be there to keep a member whose document has left.
		for i, rule := range s.Rules.matching(m.ref, m.ruled.Labels) {
			used[i] = used[i] || rule.ApplyOnly != nil
		}
	}
	for i, rule := range s.Rules.all {
		if !used[i] {
			notice.Warn(ctx, fmt.Sprintf("Rule %d of a bundle matches no object", i+1),
				"No document in yaml_body fits "+rule.Selector.String()+". Check the spelling, or remove the rule.")
		}
	}
}

// String spells the selector as a configuration does.
func (s Selector) String() string {
	var parts []string
	add := func(name, value string) {
		if value != "" {
			parts = append(parts, fmt.Sprintf("%s = %q", name, value))
		}
	}
	add("api_version", s.APIVersion)
	add("kind", s.Kind)
	add("namespace", s.Namespace)
	add("name", s.Name)
	if s.Labels != nil {
		add("label_selector", s.Labels.String())
	}
	return strings.Join(parts, ", ")
}

// labels returns the document's labels before any patch.
func (d Document) labels() labels.Set {
	if d.unpatchedLabels != nil {
		return d.unpatchedLabels
	}
	return labelsOf(d.head.Object)
}

// labelsOf never returns nil.
func labelsOf(o object.Object) labels.Set {
	written := o.Map("metadata", "labels")
	set := make(labels.Set, len(written))
	for name, value := range written {
		set[name], _ = value.(string)
	}
	return set
}
