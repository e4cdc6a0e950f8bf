package kubectl_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/kubetest"
	"github.com/kubemux/terraform-provider-kubemux/internal/dev/providertest"
)

var (
	hookSeed   = flag.Uint64("hooks.seed", kubetest.Seed(), "the seed of the generated charts, and of the sample of interruptions")
	chartCount = flag.Int("hooks.charts", 3, "how many generated charts are compared with Helm")
)

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// someOf returns up to a number of different choices, as an annotation lists them.
func someOf(random *rand.Rand, most int, choices ...string) string {
	var chosen []string
	for _, at := range random.Perm(len(choices))[:1+random.IntN(most)] {
		chosen = append(chosen, choices[at])
	}
	return strings.Join(chosen, pick(random, ",", ", "))
}

// hookAnnotations draws the events, weight and policy of a hook, with the mistakes that charts have.
func hookAnnotations(random *rand.Rand, events ...string) string {
	annotations := []string{fmt.Sprintf("helm.sh/hook: %q", someOf(random, min(4, len(events)), events...))}
	if random.IntN(4) > 0 {
		annotations = append(annotations, fmt.Sprintf("helm.sh/hook-weight: %q", pick(random, "-5", "-1", "0", "1", "1", "10", "2", "", "heavy", "+3", " 4")))
	}
	if random.IntN(4) > 0 {
		policy := someOf(random, 3, "before-hook-creation", "hook-succeeded", "hook-succeeded", "hook-failed", "Hook-Succeeded", "never")
		annotations = append(annotations, fmt.Sprintf("helm.sh/hook-delete-policy: %q", policy))
	}
	return strings.Join(annotations, ", ")
}

// hookMakers each return a hook of one kind.
var hookMakers = []func(name, annotations string) string{
	annotatedMap,
	annotatedAccount,
	func(name, annotations string) string {
		return annotated("rbac.authorization.k8s.io/v1, kind: Role", name, annotations, "rules: []")
	},
	func(name, annotations string) string {
		return annotated("v1, kind: LimitRange", name, annotations, "spec: {limits: []}")
	},
	func(name, annotations string) string { return annotatedJob(name, annotations, "app") },
	func(name, annotations string) string { return annotatedPod(name, annotations, "task") },
}

// generatedChart returns a function that gives the documents of each version. Half of the charts have a hook that fails.
func generatedChart(random *rand.Rand) func(version string) []string {
	var hooks []string
	// Few names, so that some hooks tie.
	names := []string{"a", "b", "c"}
	for _, at := range random.Perm(len(names) * len(hookMakers))[:6+random.IntN(6)] {
		events := append(slices.Clone(helmEvents), pick(random, "test", "pre-rollback", "crd-install"))
		events[0] = pick(random, events[0], strings.ToUpper(events[0]))
		hooks = append(hooks, hookMakers[at/len(names)](names[at%len(names)], hookAnnotations(random, events...)))
	}
	if random.IntN(2) == 0 {
		hooks = append(hooks, annotatedAccount("object-account", hookAnnotations(random, "pre-install", "pre-upgrade")))
	}
	if random.IntN(2) == 0 {
		hooks = append(hooks, annotatedJob("b-fails", hookAnnotations(random, pick(random, helmEvents...)), "crash"))
	}
	return func(version string) []string {
		return append([]string{
			annotatedAccount("object-account", "version: "+version),
			annotatedMap("object-settings", "version: "+version),
			annotatedMap("object-only-"+version, "version: "+version),
			annotatedMap("object-kept", "helm.sh/resource-policy: keep, version: "+version),
		}, hooks...)
	}
}

// inHelmsOrder returns a line for each write. Both tools write ordinary objects side by side, so a row of those is sorted.
func inHelmsOrder(writes []noted) string {
	var lines []string
	row := 0
	for i, each := range writes {
		isOrdinary := func(write noted) bool { return strings.HasPrefix(write.name, "object-") && !write.isHook }
		if i == 0 || !isOrdinary(each) || !isOrdinary(writes[i-1]) || each.verb != writes[i-1].verb {
			row = i
		}
		lines = append(lines, fmt.Sprint(each.verb, " ", each.plural, "/", each.name, map[bool]string{true: " (hook)"}[each.isHook]))
		slices.Sort(lines[row:])
	}
	return strings.Join(lines, "\n")
}

func TestGeneratedChartsAreWrittenInTheOrderOfRealHelm(t *testing.T) {
	t.Parallel()
	for i := range *chartCount {
		t.Run(fmt.Sprintf("seed %d chart %d", *hookSeed, i), func(t *testing.T) {
			compareWithHelm(providertest.New(t), generatedChart(rand.New(rand.NewPCG(*hookSeed, uint64(i)))))
		})
	}
}

// compareWithHelm takes a chart through its life with both tools, up to the first failure.
func compareWithHelm(w *workspace, chart func(version string) []string) {
	theirs := providertest.In(kubetest.On(w.T, w.Cluster))
	proxy := theirs.NewProxy()
	byHelm := record(proxy)
	byBundle := record(w.Proxy())
	for _, run := range []struct{ version, command string }{
		{"first", "install shop ./chart"}, {"second", "upgrade shop ./chart"}, {"third", "upgrade shop ./chart"}, {"", "uninstall shop"},
	} {
		output, succeeded := tryHelm(theirs, proxy.Address, chart(run.version), strings.Fields(run.command)...)
		w.Config()
		if run.version != "" {
			w.Config(bundle(documents(chart(run.version)...), honorHelm, inOurs))
		}
		result := w.Run()
		ours, helms := inHelmsOrder(byBundle.drain()), inHelmsOrder(byHelm.drain())
		if ours != helms || succeeded != (result.Errors == "") {
			w.T.Fatalf("%s differs.\n\nThe chart:\n%s\n\nHelm wrote:\n%s\n%s\nThe bundle wrote:\n%s\n%s",
				run.command, strings.Join(chart(run.version), "\n"), helms, output, ours, result.Errors)
		}
		w.T.Logf("%s: %d writes, succeeded: %t", run.command, strings.Count(ours, "\n")+1, succeeded)
		if !succeeded {
			return
		}
	}
}
