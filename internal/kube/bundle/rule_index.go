package bundle

import (
	"iter"
	"slices"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// Rules holds a bundle's rules, filed by their selectors, so that an object finds its own without
// asking each one. The zero Rules is empty. It is safe for concurrent use.
type Rules struct {
	all []Rule
	// patchSizes are those of the patches as JSON.
	patchSizes []int
	// filed has the position of each rule, under what an object must have to match it.
	filed map[ruleKey][]int
	// withLabels has the positions of the rules that select by label, for an object whose labels are unknown.
	withLabels map[object.Ref][]int
}

// ruleKey is the fields that a selector sets, and one of the labels that it asks for, if any.
type ruleKey struct {
	ref   object.Ref
	label label
}

// label is a name with one value or, if that is empty, with any.
type label struct{ name, value string }

// NewRules files rules, which keep their order.
func NewRules(all []Rule) Rules {
	rules := Rules{all: all, patchSizes: make([]int, len(all)), filed: map[ruleKey][]int{}, withLabels: map[object.Ref][]int{}}
	askers := map[label]int{}
	for _, rule := range all {
		for _, asked := range slices.Concat(rule.Selector.neededLabels()...) {
			askers[asked]++
		}
	}
	for i, rule := range all {
		s := rule.Selector
		ref := object.Ref{APIVersion: s.APIVersion, Kind: s.Kind, Namespace: s.Namespace, Name: s.Name}
		for _, needed := range rarest(s.neededLabels(), askers) {
			rules.filed[ruleKey{ref, needed}] = append(rules.filed[ruleKey{ref, needed}], i)
		}
		if s.Labels != nil {
			rules.withLabels[ref] = append(rules.withLabels[ref], i)
		}
		rules.patchSizes[i] = len(object.JSON(rule.Patch))
	}
	return rules
}

// neededLabels returns choices of labels. An object that matches has one of each choice.
func (s Selector) neededLabels() [][]label {
	if s.Labels == nil {
		return nil
	}
	var choices [][]label
	requirements, _ := s.Labels.Requirements() // A selector that matches nothing has none.
	for _, requirement := range requirements {
		var choice []label
		if slices.Contains([]selection.Operator{selection.Equals, selection.DoubleEquals, selection.In}, requirement.Operator()) {
			for _, value := range requirement.ValuesUnsorted() {
				choice = append(choice, label{requirement.Key(), value})
			}
		} else if requirement.Operator() == selection.Exists {
			choice = []label{{name: requirement.Key()}}
		}
		if choice != nil {
			choices = append(choices, choice)
		}
	}
	return choices
}

// rarest returns the choice that the fewest rules ask for. Without any, that is the zero label.
func rarest(choices [][]label, askers map[label]int) []label {
	if len(choices) == 0 {
		return []label{{}}
	}
	count := func(choice []label) (sum int) {
		for _, each := range choice {
			sum += askers[each]
		}
		return sum
	}
	return slices.MinFunc(choices, func(a, b []label) int { return count(a) - count(b) })
}

// matching yields the rules that select an object, in order and with their positions.
func (r Rules) matching(ref object.Ref, has labels.Set) iter.Seq2[int, Rule] {
	if has == nil {
		has = labels.Set{}
	}
	return r.mayMatch(ref, has)
}

// mayMatch is matching, but takes nil for labels that are unknown. Any label selector may match those.
func (r Rules) mayMatch(ref object.Ref, has labels.Set) iter.Seq2[int, Rule] {
	return func(yield func(int, Rule) bool) {
		for _, i := range r.candidates(ref, has) {
			selector := r.all[i].Selector.Labels
			if (has == nil || selector == nil || selector.Matches(has)) && !yield(i, r.all[i]) {
				return
			}
		}
	}
}

// candidates returns the positions of the rules that match in all but, perhaps, their labels.
func (r Rules) candidates(ref object.Ref, has labels.Set) []int {
	if len(r.all) == 0 {
		return nil
	}
	var found []int
	for _, part := range partsOf(ref) {
		found = append(found, r.filed[ruleKey{ref: part}]...)
		if has == nil {
			found = append(found, r.withLabels[part]...)
		}
		if r.withLabels[part] == nil {
			continue
		}
		for name, value := range has {
			found = append(found, r.filed[ruleKey{part, label{name, value}}]...)
			found = append(found, r.filed[ruleKey{part, label{name: name}}]...)
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// partsOf returns a reference with each choice of its fields left empty.
func partsOf(ref object.Ref) []object.Ref {
	parts := make([]object.Ref, 0, 16)
	for _, apiVersion := range []string{ref.APIVersion, ""} {
		for _, kind := range []string{ref.Kind, ""} {
			for _, namespace := range []string{ref.Namespace, ""} {
				for _, name := range []string{ref.Name, ""} {
					parts = append(parts, object.Ref{APIVersion: apiVersion, Kind: kind, Namespace: namespace, Name: name})
				}
			}
		}
	}
	return parts
}
