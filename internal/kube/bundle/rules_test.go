package bundle

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

func labelSelector(t *testing.T, text string) labels.Selector {
	t.Helper()
	selector, err := labels.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return selector
}

func bytesAllocatedBy(step func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	step()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestTheIndexFindsWhatAskingEachRuleWould(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	var all []Rule
	for range 500 {
		selector := Selector{APIVersion: pick("", "v1"), Kind: pick("", "A", "B"), Namespace: pick("", "n"), Name: pick("", "", "x", "y")}
		if text := pick("", "", "a=1", "a==2,b", "a in (1,2),b=1", "a!=1", "!b", "b", "a=", "a notin (2),b=2", "a>1"); text != "" {
			selector.Labels = labelSelector(t, text)
		}
		all = append(all, Rule{Selector: selector})
	}
	rules := NewRules(all)
	fits := func(wanted, found string) bool { return wanted == "" || wanted == found }
	for range 500 {
		ref := object.Ref{APIVersion: pick("v1", "v2"), Kind: pick("A", "B"), Namespace: pick("", "n", "m"), Name: pick("x", "y")}
		has := []labels.Set{nil, {}, {"a": pick("", "1", "2")}, {"a": pick("1", "2"), "b": pick("1", "2")}}[random.IntN(4)]
		var got, want []int
		for i, rule := range all {
			s := rule.Selector
			fitsRef := fits(s.APIVersion, ref.APIVersion) && fits(s.Kind, ref.Kind) && fits(s.Namespace, ref.Namespace) && fits(s.Name, ref.Name)
			if fitsRef && (has == nil || s.Labels == nil || s.Labels.Matches(has)) {
				want = append(want, i)
			}
		}
		for i := range rules.mayMatch(ref, has) {
			got = append(got, i)
		}
		if !slices.Equal(got, want) {
			t.Fatalf("%+v with %v gets the rules %v, not %v", ref, has, got, want)
		}
	}
}

func TestARuleForEachObjectCostsNoMoreThanTheObjects(t *testing.T) {
	for name, selectorOf := range map[string]func(i int) Selector{
		"by name":      func(i int) Selector { return Selector{Kind: "ConfigMap", Name: fmt.Sprint("c", i)} },
		"by namespace": func(i int) Selector { return Selector{Namespace: fmt.Sprint("n", i)} },
		"by label":     func(i int) Selector { return Selector{Labels: labelSelector(t, fmt.Sprint("app=shop,id=i", i))} },
	} {
		cost := func(count int) uint64 {
			var texts []string
			var all []Rule
			for i := range count {
				texts = append(texts, fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {name: c%d, namespace: n%[1]d, labels: {app: shop, id: i%[1]d}}}", i))
				all = append(all, Rule{Selector: selectorOf(i), Patch: object.Object{"data": map[string]any{"for": fmt.Sprint("c", i)}}})
			}
			documents := documentsOf(t, texts...)
			return bytesAllocatedBy(func() {
				spec := Spec{Rules: NewRules(all)}
				patched, err := documents.Patched(spec.Rules)
				if err != nil {
					t.Fatal(err)
				}
				spec.Documents = func() (Documents, error) { return patched, nil }
				spec.warnOfIdleRules(t.Context())
				for _, d := range patched {
					spec.settingsFor(d.head.Object)
					if asked := spec.Rules.candidates(d.Ref(), d.labels()); len(asked) != 1 || d.Decode().String("data", "for") != d.Ref().Name {
						t.Fatalf("%s: %d rules are asked, and give %s", name, len(asked), d.data)
					}
				}
			})
		}
		if few, many := cost(100), cost(1000); many > 12*few {
			t.Errorf("%s: 100 objects allocate %d bytes, and 1,000 allocate %d", name, few, many)
		}
	}
}

func TestTooMuchPatchingIsRefusedBeforeItStarts(t *testing.T) {
	for name, test := range map[string]struct {
		documents, documentSize, rules, patchSize int
		want                                      string
	}{
		"a large patch for all":          {300, 1, 1, 3_000_000, "more than 64 MiB"},
		"many middling patches":          {300, 1, 3, 100_000, "more than 64 MiB"},
		"many small ones for all":        {1000, 1, 1000, 1, "more than 256 MiB"},
		"many small ones for large ones": {2, 1 << 20, 200, 1, "more than 256 MiB"},
	} {
		var texts []string
		for i := range test.documents {
			texts = append(texts, labelled("ConfigMap", fmt.Sprint("c", i), "data: {a: "+strings.Repeat("x", test.documentSize)+"}"))
		}
		rule := Rule{Patch: object.Object{"data": map[string]any{"b": strings.Repeat("x", test.patchSize)}}}
		documents, rules := documentsOf(t, texts...), NewRules(slices.Repeat([]Rule{rule}, test.rules))
		var err error
		used := bytesAllocatedBy(func() { _, err = documents.Patched(rules) })
		if err == nil || !strings.Contains(err.Error(), test.want) || used > 4<<20 {
			t.Errorf("%s gave %v after %d bytes", name, err, used)
		}
	}
}
