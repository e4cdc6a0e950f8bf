package bundle

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/builtin"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// settings are those of one object: the bundle's own, as its rules change them.
type settings struct {
	Force              bool
	Ignore             object.Patterns
	Sensitive          object.Patterns
	WaitUntilReady     bool
	ReplaceOnImmutable bool
	ApplyOnly          bool
}

// Ruled is what a member remembers for the rules, since its document may leave the body, or be
// only a digest in state. It is part of the state format.
type Ruled struct {
	// Labels are the document's own. They are nil unless some rule selects by label.
	Labels labels.Set `json:"labels,omitzero"`
	// Spared says that a rule gave the object apply_only. That holds when its document leaves.
	Spared bool `json:"spared,omitempty"`
}

// settingsFor returns the settings of one of the bundle's documents.
func (s Spec) settingsFor(o object.Object) settings {
	has := s.labelsAt(o.Ref())
	if has == nil {
		has = labelsOf(o)
	}
	return s.settingsWith(o.Ref(), has)
}

// settingsOf returns the settings of a member. It needs no document.
func (s Spec) settingsOf(m *member) settings {
	if m.ruled.Labels != nil {
		return s.settingsWith(m.ref, m.ruled.Labels)
	}
	return s.settingsAt(m.ref)
}

func (s Spec) settingsAt(ref object.Ref) settings { return s.settingsWith(ref, s.labelsAt(ref)) }

// labelsAt is writtenLabels, but parses the bundle only if a rule needs them.
func (s Spec) labelsAt(ref object.Ref) labels.Set {
	if !s.selectsByLabel() {
		return nil
	}
	return s.writtenLabels(ref)
}

// settingsWith takes nil for labels that are unknown.
func (s Spec) settingsWith(ref object.Ref, has labels.Set) settings {
	found := settings{
		Force:              s.Force,
		Ignore:             slices.Clip(s.Ignore),
		Sensitive:          slices.Concat(s.Sensitive, s.Secret[builtin.Key(ref)], s.masked[builtin.Key(ref)]),
		WaitUntilReady:     s.WaitUntilReady,
		ReplaceOnImmutable: s.ReplaceOnImmutable,
		ApplyOnly:          s.ApplyOnly,
	}
	for _, rule := range s.Rules.mayMatch(ref, has) {
		if has == nil && rule.Selector.Labels != nil {
			found.protect(rule)
		} else {
			found.add(rule)
		}
	}
	return found
}

func (s *settings) add(rule Rule) {
	s.Ignore = append(s.Ignore, rule.Ignore...)
	s.Sensitive = append(s.Sensitive, rule.Sensitive...)
	override(&s.Force, rule.Force)
	override(&s.WaitUntilReady, rule.WaitUntilReady)
	override(&s.ReplaceOnImmutable, rule.ReplaceOnImmutable)
	override(&s.ApplyOnly, rule.ApplyOnly)
}

// protect takes from a rule that may or may not match only what keeps an object from harm.
func (s *settings) protect(rule Rule) {
	s.Sensitive = append(s.Sensitive, rule.Sensitive...)
	if rule.ApplyOnly != nil && *rule.ApplyOnly {
		s.ApplyOnly = true
	}
}

func override(setting, value *bool) {
	if value != nil {
		*setting = *value
	}
}

// SensitiveIn returns the paths that are masked in a document.
func (s Spec) SensitiveIn(d Document) object.Patterns {
	return s.settingsWith(d.Ref(), d.labels()).Sensitive
}

// IgnoredIn returns the paths of a document that keep their live values.
func (s Spec) IgnoredIn(d Document) object.Patterns {
	return s.settingsWith(d.Ref(), d.labels()).Ignore
}

// spares reports whether apply_only holds for a member. The spec must come from Record.recall.
func (s Spec) spares(ref object.Ref) bool {
	m := s.members[builtin.Key(ref)]
	if m == nil {
		return s.settingsAt(ref).ApplyOnly
	}
	return m.ruled.Spared || s.settingsOf(m).ApplyOnly
}

// sparedByRule reports whether an object has apply_only from a rule, and not from the bundle.
func (s Spec) sparedByRule(own settings) bool { return own.ApplyOnly && !s.ApplyOnly }

// recoverSpared works out from the rules in state what private state has lost.
func (m *member) recoverSpared(stored Spec) {
	if m.unrecorded {
		m.ruled.Spared = stored.sparedByRule(stored.settingsOf(m))
	}
}

// recall returns the next spec, together with what the last apply means for it.
func (r *Record) recall(next, prior Spec) Spec {
	next.members = maps.Clone(r.members)
	// A value that was masked stays masked in the plan that lifts its mask.
	next.Sensitive = slices.Concat(next.Sensitive, prior.Sensitive)
	next.PathsOnly = next.PathsOnly || prior.PathsOnly
	next.masked = map[string]object.Patterns{}
	next.secrets = secretsOf(next, prior)
	for key, m := range r.members {
		if next.selectsByLabel() && m.ruled.Labels == nil {
			m.ruled.Labels = prior.writtenLabels(m.ref)
		}
		m.recoverSpared(prior)
		next.masked[key] = prior.settingsOf(m).Sensitive
	}
	return next
}

// writtenLabels returns the labels of a document before any patch, or nil if state does not hold it.
func (s Spec) writtenLabels(ref object.Ref) labels.Set {
	d, found := s.storedDocuments()[builtin.Key(ref)]
	if !found {
		return nil
	}
	return d.labels()
}

// NoteRules remembers what the rules need to know of each member. Call it after an apply, even one that failed.
func (r *Record) NoteRules(applied Spec) {
	all, _ := applied.Documents() // Without them, nothing was applied.
	for key, d := range all {
		m := r.members[key]
		if m == nil {
			continue
		}
		m.ruled = Ruled{Spared: applied.sparedByRule(applied.settingsFor(d.head.Object))}
		if applied.selectsByLabel() {
			m.ruled.Labels = d.labels()
		}
	}
}
