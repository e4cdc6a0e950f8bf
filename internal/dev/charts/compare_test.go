package charts

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
)

// twins is what two runs of Helm have made of the same input, on two clusters.
// What differs between them was generated, by the chart or by the server. All else must be the same in any run.
type twins [2]snapshot

// generated returns the places of an object at which the two runs have different values.
func (h twins) generated(name string) []place {
	first, second := valuesOf(h[0][name]), valuesOf(h[1][name])
	var all []place
	for at, value := range first {
		if second[at] != "" && second[at] != value {
			all = append(all, at)
		}
	}
	return all
}

// differences lists where our objects are not Helm's.
func (h twins) differences(ours snapshot) []string {
	found := h.differencesInNames(ours)
	// Where Helm has one generated value in two places, such as a CA in a Secret and in a webhook, so must we.
	oursFor := map[[2]string]string{}
	for _, name := range slices.Sorted(maps.Keys(ours)) {
		if h[0][name] == nil || h[1][name] == nil {
			continue
		}
		first, second, own := valuesOf(h[0][name]), valuesOf(h[1][name]), valuesOf(ours[name])
		for _, at := range placesOf(first, own) {
			helms := [2]string{first[at], second[at]}
			earlier, isRepeated := oursFor[helms]
			switch {
			case helms[0] == helms[1]:
				if own[at] != helms[0] {
					found = append(found, fmt.Sprintf("%s: %s is %s, and with Helm %s", name, at, shown(own[at]), shown(helms[0])))
				}
			case helms[0] == "" || helms[1] == "":
				// The place itself is generated.
			case own[at] == "" || own[at] == `""`:
				found = append(found, fmt.Sprintf("%s: %s is empty, and Helm generates it", name, at))
			case isRepeated && own[at] != earlier:
				found = append(found, fmt.Sprintf("%s: %s is %s, and should repeat %s", name, at, shown(own[at]), shown(earlier)))
			default:
				oursFor[helms] = own[at]
			}
		}
	}
	return found
}

// differencesInNames lists missing and extra objects. Those whose names are generated are counted by kind.
func (h twins) differencesInNames(ours snapshot) []string {
	var found []string
	generatedNames := map[string]int{}
	for name, o := range h[0] {
		if h[1][name] == nil {
			generatedNames[o.Ref().Kind]++
		} else if ours[name] == nil {
			found = append(found, name+" is missing")
		}
	}
	for name, o := range ours {
		if h[0][name] != nil && h[1][name] != nil {
			continue
		}
		generatedNames[o.Ref().Kind]--
		if generatedNames[o.Ref().Kind] < 0 {
			found = append(found, name+" is there, and not with Helm")
		}
	}
	for kind, count := range generatedNames {
		if count > 0 {
			found = append(found, fmt.Sprintf("%d of kind %s with a generated name are missing", count, kind))
		}
	}
	return found
}

// lostValues lists the generated values that our upgrade has not kept: any in a Secret, and any that Helm's own upgrade keeps.
// Others may change, as a checksum does with what it sums.
func lostValues(installed, upgraded twins, before, after snapshot) []string {
	var found []string
	for name, o := range before {
		stillGenerated := upgraded.generated(name)
		old, current := valuesOf(o), valuesOf(after[name])
		helmsOld, helmsCurrent := valuesOf(installed[0][name]), valuesOf(upgraded[0][name])
		for _, at := range installed.generated(name) {
			// A newer release may move a value to another line.
			lines := slices.DeleteFunc(slices.Clone(stillGenerated), func(p place) bool { return p.path != at.path })
			isIn := func(v values, value string) bool {
				return slices.ContainsFunc(lines, func(p place) bool { return v[p] == value })
			}
			isSecret := o.Ref().IsSecret() && strings.HasPrefix(at.path, "data.")
			mustStay := len(lines) > 0 && isSecret || isIn(helmsCurrent, helmsOld[at])
			if mustStay && !isIn(current, old[at]) {
				found = append(found, fmt.Sprintf("%s: %s was %s, and is %s", name, at, shown(old[at]), shown(current[at])))
			}
		}
	}
	return found
}

// changes lists every object that has come, gone, been made anew, been rolled out or got another value.
func changes(before, after snapshot) []string {
	var found []string
	for name := range after {
		if before[name] == nil {
			found = append(found, name+" is new")
		}
	}
	for name, o := range before {
		switch {
		case after[name] == nil:
			found = append(found, name+" is gone")
			continue
		case after[name].ResourceVersion() == o.ResourceVersion():
			continue
		case after[name].UID() != o.UID():
			found = append(found, name+" has a new UID")
		case rollout(after[name]) != rollout(o):
			found = append(found, name+" has a new generation")
		}
		old, current := valuesOf(o), valuesOf(after[name])
		for _, at := range placesOf(old, current) {
			if old[at] != current[at] {
				found = append(found, fmt.Sprintf("%s: %s was %s, and is %s", name, at, shown(old[at]), shown(current[at])))
			}
		}
	}
	return found
}

func placesOf(a, b values) []place {
	both := values{}
	maps.Copy(both, a)
	maps.Copy(both, b)
	return slices.SortedFunc(maps.Keys(both), func(x, y place) int { return cmp.Or(cmp.Compare(x.path, y.path), x.line-y.line) })
}

func shown(value string) string { return fmt.Sprintf("%.120s", cmp.Or(value, "absent")) }

// none fails the test if there are findings, and lets it go on.
func none(t *testing.T, what string, findings []string) {
	t.Helper()
	if len(findings) > 0 {
		slices.Sort(findings)
		t.Errorf("%s, %d in all:\n%s", what, len(findings), strings.Join(findings[:min(len(findings), 25)], "\n"))
	}
}
