package fields

import (
	"maps"
	"slices"
	"strings"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// none is the position of an item that a list lacks.
const none = -1

// row is one item, by its position in each version of its list.
type row struct{ last, desired, live int }

// rows lines up the items of three versions of a list. The body's items come in the body's order, and
// the other live ones keep their places among them. Without a last body, the live list stands in for it.
func (l List) rows(last, desired, live []any, hasLast bool) []row {
	m := newMatcher(l, last, desired, live)
	toLive := unpaired(desired)
	if hasLast {
		// A flag with another value is the same only if the last body says so.
		m.same(withFlags(desired), withFlags(live), toLive)
	} else {
		m.same(desired, live, toLive)
	}
	lastToLive := m.same(last, live, unpaired(last))
	toLast := unpaired(desired)
	liveToLast := inverse(lastToLive, len(live))
	for i, j := range toLive {
		if j != none {
			toLast[i] = liveToLast[j]
		}
	}
	m.alike(desired, last, m.same(desired, last, toLast))
	if hasLast {
		m.alike(last, live, lastToLive)
	} else {
		m.alike(desired, live, toLive)
	}

	liveToDesired := inverse(toLive, len(live))
	rows := make([]row, len(desired))
	for i := range desired {
		rows[i] = row{last: toLast[i], desired: i, live: toLive[i]}
		if toLive[i] != none || toLast[i] == none {
			continue
		}
		// An edited item is found through its last version.
		if j := lastToLive[toLast[i]]; j != none && liveToDesired[j] == none {
			rows[i].live = j
			liveToDesired[j] = i
		}
	}
	return interleave(rows, liveToDesired, inverse(lastToLive, len(live)))
}

// Match returns for each of some items its position in another version of their list, or -1.
func (l List) Match(items, others []any) []int {
	return newMatcher(l, items, others).same(items, others, unpaired(items))
}

// interleave puts the live items that the body lacks among those that it has.
func interleave(wanted []row, liveToDesired, liveToLast []int) []row {
	all := make([]row, 0, max(len(wanted), len(liveToDesired)))
	for j, i := range liveToDesired {
		if i == none {
			all = append(all, row{last: liveToLast[j], desired: none, live: j})
			continue
		}
		// The body's next item that is live takes this place, after the new ones before it.
		next := slices.IndexFunc(wanted, func(r row) bool { return r.live != none }) + 1
		all = append(all, wanted[:next]...)
		wanted = wanted[next:]
	}
	return append(all, wanted...)
}

// matcher pairs the items of two versions of a list. A pairing gives, for each item of the first, its position in the second.
type matcher struct{ List }

// newMatcher goes by the names of an atomic list's items, if each has its own.
func newMatcher(list List, versions ...[]any) matcher {
	if !list.Merges && !slices.ContainsFunc(versions, lacksNames) {
		list.Keys = []string{"name"}
	}
	return matcher{list}
}

func lacksNames(items []any) bool {
	seen := make(map[string]bool, len(items))
	for _, item := range items {
		fields, _ := item.(map[string]any)
		name, _ := fields["name"].(string)
		if name == "" || seen[name] {
			return true
		}
		seen[name] = true
	}
	return false
}

// same adds to a pairing the items that are surely the same. Repeated ones are paired in order.
func (m matcher) same(from, to []any, pairs []int) []int {
	if !slices.Contains(pairs, none) || len(to) == 0 {
		return pairs
	}
	identity := func(item any) string { return string(object.JSON(m.Identity(item))) }
	always := func(any, any) bool { return true }
	pairBy(withFlags(from), withFlags(to), pairs, free(pairs), identity, always)
	if slices.ContainsFunc(from, object.IsScalar) {
		pairBy(from, to, pairs, free(pairs), identity, always)
	}

	// The server may have added defaults to an item, and even to its keys. Items that set the same
	// fields are looked up by those. The more fields they set, the earlier they get to choose.
	groups := map[string][]int{}
	for _, i := range free(pairs) {
		if fields, isMap := m.Identity(from[i]).(map[string]any); isMap {
			names := strings.Join(scalarKeys(fields), "\n")
			groups[names] = append(groups[names], i)
		}
	}
	order := slices.Sorted(maps.Keys(groups))
	slices.SortStableFunc(order, func(a, b string) int { return len(b) - len(a) })
	for _, names := range order[:min(len(order), maxGroups)] {
		given := func(item any) string { return valuesOf(m.Identity(item), strings.Split(names, "\n")) }
		holds := func(item, other any) bool { return Resembles(nil, m.Identity(item), m.Identity(other)) }
		// Of the items that differ only in a key which the body leaves to its default, the body's is the one that it wrote.
		writtenBy := func(class Class) func(item, other any) bool {
			return func(item, other any) bool { return m.Item(other).Owners.Has(class) && holds(item, other) }
		}
		if m.Merges {
			pairBy(from, to, pairs, groups[names], given, writtenBy(Ours))
			pairBy(from, to, pairs, groups[names], given, writtenBy(Predecessor))
		}
		pairBy(from, to, pairs, groups[names], given, holds)
	}
	return pairs
}

// withFlags returns a list in which a flag and the value after it each name the other, since -v may come many times.
func withFlags(items []any) []any {
	items = slices.Clone(items)
	for i := 1; i < len(items); i++ {
		flag := items[i-1]
		if value, isText := items[i].(string); isText && takesValue(flag) && !strings.HasPrefix(value, "-") {
			items[i-1] = []any{flag, value, "flag"}
			items[i] = []any{flag, value, "value"}
		}
	}
	return items
}

// takesValue reports whether an argument is a flag whose value may be the next one.
func takesValue(argument any) bool {
	flag, _ := argument.(string)
	return strings.HasPrefix(flag, "-") && !strings.ContainsAny(flag, "= ")
}

// These keep the cost linear: how many sets of fields are looked up, and how many others an item is compared with.
const (
	maxGroups     = 32
	maxCandidates = 16
)

// pairBy gives each of some items the first free one that has the same text and passes a test.
func pairBy(from, to []any, pairs, items []int, text func(any) string, fits func(item, other any) bool) {
	candidates := map[string][]int{}
	for _, j := range free(inverse(pairs, len(to))) {
		key := text(to[j])
		candidates[key] = append(candidates[key], j)
	}
	for _, i := range items {
		if pairs[i] != none {
			continue
		}
		key := text(from[i])
		queue := candidates[key]
		at := slices.IndexFunc(queue[:min(len(queue), maxCandidates)], func(j int) bool { return fits(from[i], to[j]) })
		if at >= 0 {
			pairs[i] = queue[at]
			// The gap is closed from the front, where there is little to move.
			copy(queue[1:], queue[:at])
			candidates[key] = queue[1:]
		}
	}
}

// scalarKeys leaves out the zeros, which the server may drop.
func scalarKeys(fields map[string]any) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(fields)), func(key string) bool {
		return !object.IsScalar(fields[key]) || IsZero(fields[key])
	})
}

func valuesOf(item any, keys []string) string {
	fields, _ := item.(map[string]any)
	var text strings.Builder
	for _, key := range keys {
		text.WriteString(object.Text(fields[key]) + "\n")
	}
	return text.String()
}

// alike adds to a pairing the items that look edited: those that are left over at the same place.
// An item with a key is never edited into another.
func (m matcher) alike(from, to []any, pairs []int) {
	if m.Merges || len(m.Keys) > 0 {
		return
	}
	// A place is named by the position in the second list of the paired item before it.
	left, right := map[int][]int{}, map[int][]int{}
	place := none
	for i, j := range pairs {
		if j == none {
			left[place] = append(left[place], i)
		} else {
			place = j
		}
	}
	place = none
	for j, i := range inverse(pairs, len(to)) {
		if i == none {
			right[place] = append(right[place], j)
		} else {
			place = j
		}
	}
	for place, these := range left {
		for those := right[place]; len(these) > 0 && len(those) > 0; these, those = these[1:], those[1:] {
			// The longer side may skip as many items as it has to spare.
			spare := len(those) - len(these)
			if spare > 0 {
				those = those[mostAlike(from[these[0]], to, those[:min(spare+1, maxCandidates)]):]
			} else {
				these = these[mostAlike(to[those[0]], from, these[:min(1-spare, maxCandidates)]):]
			}
			pairs[these[0]] = those[0]
		}
	}
}

// mostAlike returns the first of some candidates that shares the most fields with an item.
func mostAlike(item any, list []any, candidates []int) int {
	fields, _ := item.(map[string]any)
	best, most := 0, 0
	for at, position := range candidates {
		others, _ := list[position].(map[string]any)
		shared := 0
		for key, value := range fields {
			if object.Equal(value, others[key]) {
				shared++
			}
		}
		if shared > most {
			best, most = at, shared
		}
	}
	return best
}

func unpaired(items []any) []int { return slices.Repeat([]int{none}, len(items)) }

// free returns the items that a pairing leaves alone.
func free(pairs []int) []int {
	var positions []int
	for i, j := range pairs {
		if j == none {
			positions = append(positions, i)
		}
	}
	return positions
}

func inverse(pairs []int, length int) []int {
	inverted := slices.Repeat([]int{none}, length)
	for i, j := range pairs {
		if j != none {
			inverted[j] = i
		}
	}
	return inverted
}
