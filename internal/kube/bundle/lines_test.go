package bundle

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/builtin"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/describe"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/fields"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

func documentsOf(t *testing.T, texts ...string) Documents {
	t.Helper()
	all, err := Parse(strings.Join(texts, "\n---\n"), Namespaces{})
	if err != nil {
		t.Fatal(err)
	}
	return all
}

// edited returns the entry of a document in which each OLD becomes NEW.
func edited(t *testing.T, text string) Entry {
	t.Helper()
	var versions []object.Object
	for _, version := range []string{text, strings.ReplaceAll(text, "OLD", "NEW")} {
		for _, d := range documentsOf(t, version) {
			versions = append(versions, d.Decode())
		}
	}
	old, current := versions[0], versions[1]
	return Entry{Action: Change, Ref: current.Ref(), Edits: describe.Tell(fields.Mask{}.Show(describe.Edits(old, current), old, current))}
}

func labelled(kind, name, rest string) string {
	return fmt.Sprintf("{apiVersion: v1, kind: %s, metadata: {name: %s, namespace: shop, labels: {version: OLD}}, %s}", kind, name, rest)
}

func wantLines(t *testing.T, plan Plan, want ...string) {
	t.Helper()
	if got := plan.Lines(); !slices.Equal(got, want) {
		t.Errorf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func TestWhatDestroysOrGrantsComesFirstAndTheRestIsTheSchedule(t *testing.T) {
	inWave := edited(t, labelled("ConfigMap", "early", ""))
	inWave.Step = "wave -1"
	wantLines(t, Plan{Entries: []Entry{
		{Action: Run, Ref: configMap("before"), Reason: "pre-upgrade", Step: "pre-upgrade"},
		inWave,
		{Action: Run, Ref: configMap("between"), Reason: "Sync", Step: "wave -1"},
		edited(t, labelled("Service", "web", "spec: {type: OLD}")),
		edited(t, labelled("Pod", "web", "spec: {serviceAccountName: OLD}")),
		{Action: Replace, Ref: configMap("frozen")},
		{Action: Prune, Ref: configMap("old")},
		{Action: Run, Ref: configMap("after"), Reason: "post-upgrade", Step: "post-upgrade"},
	}},
		"replace ConfigMap shop/frozen",
		"prune ConfigMap shop/old",
		"change Pod shop/web [shared 1]",
		`    spec.serviceAccountName: "OLD" -> "NEW"`,
		"[shared 1] in 3 objects:",
		`    metadata.labels.version: "OLD" -> "NEW"`,
		"run ConfigMap shop/before (pre-upgrade)",
		"change ConfigMap shop/early (wave -1) [shared 1]",
		"run ConfigMap shop/between (wave -1, Sync)",
		"change Service shop/web [shared 1]",
		`    spec.type: "OLD" -> "NEW"`,
		"run ConfigMap shop/after (post-upgrade)",
		"Total: 3 to change, 1 to replace, 1 to prune, 3 to run.",
	)
}

func TestMaskedChangesReadTheSameWhetherOrNotTheyAreEqual(t *testing.T) {
	for _, values := range [][]string{{"a", "a", "a"}, {"a", "a", "b"}, {"a", "b", "c"}} {
		var plan Plan
		var want []string
		for i, value := range values {
			plan.add(edited(t, fmt.Sprintf("{apiVersion: v1, kind: Secret, metadata: {name: s%d}, stringData: {key: %s-OLD}}", i, value)))
			want = append(want, fmt.Sprint("change Secret s", i), "    stringData.key: (sensitive value) -> (sensitive value)")
		}
		wantLines(t, plan, append(want, "Total: 3 to change.")...)
	}
}

// policyLine is the expression of docs/guides/plans.md, and sharedLine the heading of a shared change.
var (
	policyLine = regexp.MustCompile(`^([a-z]+(?: or [a-z]+)?) ([A-Z][^ ]*) ([^ ]+(?: [^ (\[]+)*)`)
	sharedLine = regexp.MustCompile(`^\[shared (\d+)\] in (\d+) objects:$`)
)

// readBack returns the sorted details of each object, as a reader would put them together.
func readBack(t *testing.T, lines []string) map[string][]string {
	t.Helper()
	details, users, counts := map[string][]string{}, map[string][]string{}, map[string]string{}
	var above string
	for _, line := range lines[:len(lines)-1] {
		if detail, isDetail := strings.CutPrefix(line, "    "); isDetail {
			details[above] = append(details[above], detail)
			continue
		}
		if match := sharedLine.FindStringSubmatch(line); match != nil {
			above, counts[match[1]] = match[1], match[2]
			continue
		}
		match := policyLine.FindStringSubmatch(line)
		if strings.Contains(match[3], " ") && match[1] != "change" {
			t.Errorf("several objects in %q", line)
		}
		_, numbers, _ := strings.Cut(strings.TrimSuffix(line, "]"), "[shared ")
		for name := range strings.FieldsSeq(match[3]) {
			above = match[1] + " " + match[2] + " " + name
			details[above] = nil
			for number := range strings.FieldsSeq(strings.ReplaceAll(numbers, ",", "")) {
				users[number] = append(users[number], above)
			}
		}
	}
	for number, count := range counts {
		if fmt.Sprint(len(users[number])) != count {
			t.Errorf("shared change %s counts %s objects, and has %d", number, count, len(users[number]))
		}
		for _, user := range users[number] {
			details[user] = append(details[user], details[number]...)
		}
		delete(details, number)
	}
	return details
}

func wantNothingLost(t *testing.T, plan Plan) {
	t.Helper()
	read := readBack(t, plan.Lines())
	if len(read) != len(plan.Entries) {
		t.Errorf("the lines name %d of %d objects", len(read), len(plan.Entries))
	}
	for _, entry := range plan.Entries {
		got, named := read[string(entry.Action)+" "+entry.Ref.String()]
		want := slices.Concat(describe.LinesOf(entry.Edits), entry.Details)
		if !named || !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
			t.Fatalf("%s %s reads %q, not %q", entry.Action, entry.Ref, got, want)
		}
	}
}

func TestALabelOnMostObjectsIsShownOnceWithACount(t *testing.T) {
	var plan Plan
	for i := range 187 {
		kind, rest := []string{"ConfigMap", "Service", "ServiceAccount"}[i%3], ""
		if i >= 120 {
			rest = fmt.Sprintf("spec: {own: OLD%d}", i)
		}
		plan.add(edited(t, labelled(kind, fmt.Sprint("component-", i), rest)))
	}
	wantNothingLost(t, plan)
	lines := plan.Lines()
	text := strings.Join(lines, "\n")
	if len(lines) > 2*67+20 || strings.Count(text, "labels.version") != 1 || lines[0] != "[shared 1] in 187 objects:" {
		t.Errorf("%d lines:\n%s", len(lines), text)
	}
}

func TestNoChangeOfARandomPlanIsLost(t *testing.T) {
	parts := []string{"a: OLD", "b: OLD", "spec: {hostPath: OLD}", "password: OLD", `text: "` + strings.Repeat(`line\n`, 40) + `OLD"`}
	actions := []Action{Change, Change, Change, Change, Change, Add, Replace, ChangeOrReplace, Repair, Prune, Delete, Run}
	for seed := range uint64(40) {
		random := rand.New(rand.NewPCG(seed, 0))
		var plan Plan
		for i := range 1 + 8*int(seed) {
			rest := slices.DeleteFunc(slices.Clone(parts), func(string) bool { return random.IntN(8) > 0 })
			entry := edited(t, labelled([]string{"Pod", "Service"}[random.IntN(2)], fmt.Sprint("o", i), strings.Join(rest, ", ")))
			entry.Action = actions[random.IntN(len(actions))]
			entry.Step = fmt.Sprint("wave ", i/50)
			if random.IntN(10) == 0 {
				entry.Details = []string{"A note."}
			}
			plan.add(entry)
		}
		wantNothingLost(t, plan)
	}
}

func TestAHookShowsItsEditsOnceUnderItsOldMasks(t *testing.T) {
	const role = "{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: %s}, rules: [{verbs: [OLD]}]}"
	old := []string{labelled("ConfigMap", "seed", "data: {licence: first-OLD}"), fmt.Sprintf(role, "edited")}
	current := strings.ReplaceAll(strings.Join(append(old, fmt.Sprintf(role, "new")), "\n---\n"), "OLD", "NEW")
	prior := Spec{
		Documents: func() (Documents, error) { return documentsOf(t, old...), nil },
		Rules:     NewRules([]Rule{{Selector: Selector{Name: "seed"}, Sensitive: object.NewPatterns("data")}}),
	}
	next := Spec{Documents: func() (Documents, error) { return documentsOf(t, current), nil }}
	clusterRole := func(name string) object.Ref {
		return object.Ref{APIVersion: "rbac.authorization.k8s.io/v1", Kind: "ClusterRole", Name: name}
	}
	var plan Plan
	for _, ref := range []object.Ref{configMap("seed"), clusterRole("edited"), clusterRole("new"), configMap("seed")} {
		plan.add(Entry{Action: Run, Ref: ref, hookKey: builtin.Key(ref)})
	}
	plan.describeHooks(next, prior)
	wantLines(t, plan,
		"run ClusterRole edited", `    rules[0].verbs[0]: "OLD" -> "NEW"`,
		"run ClusterRole new",
		"run ConfigMap shop/seed", "    data.licence: (sensitive value) -> (sensitive value)", `    metadata.labels.version: "OLD" -> "NEW"`,
		"run ConfigMap shop/seed",
		"Total: 4 to run.",
	)
}

func TestChangesThatAreCutAlikeAreSharedOnlyIfTheyAreEqual(t *testing.T) {
	var plan Plan
	for _, name := range []string{"a", "b", "c"} {
		text := strings.Repeat(`row OLD\n`, 20) + "host OLD " + name + `\n`
		plan.add(edited(t, "{apiVersion: v1, kind: ConfigMap, metadata: {name: "+name+`}, data: {text: "`+text+`"}}`))
	}
	// A text that ends in a line break has no line after that.
	if lines := strings.Join(plan.Lines(), "\n"); strings.Contains(lines, "[shared") || strings.Contains(lines, "line 22") {
		t.Errorf("the plan is\n%s", lines)
	}
}
