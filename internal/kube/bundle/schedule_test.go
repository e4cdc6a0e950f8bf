package bundle

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/claims"
)

// releaseFrom reads lines of the form "Kind name annotations".
func releaseFrom(t *testing.T, honor string, lines ...string) release {
	t.Helper()
	versions := map[string]string{"Job": "batch/v1", "Deployment": "apps/v1", "Widget": "example.com/v1", "ClusterRole": "rbac.authorization.k8s.io/v1"}
	spelt := strings.NewReplacer(
		"hook=", claims.HelmHook+": ", "weight=", helmWeight+": ", "policy=", helmPolicy+": ",
		"Hook=", argoHook+": ", "Wave=", argoWave+": ", "Policy=", argoPolicy+": ",
	)
	var documents []string
	for _, line := range lines {
		parts := strings.SplitN(line+" ", " ", 3)
		kind, name := parts[0], parts[1]
		version, rest := versions[kind], ""
		switch {
		case kind == "CustomResourceDefinition":
			version, rest = "apiextensions.k8s.io/v1", "spec: {group: example.com, names: {kind: Widget}}"
		case version == "":
			version = "v1"
		}
		documents = append(documents, fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: %q, namespace: shop, annotations: {%s}}, %s}",
			version, kind, name, spelt.Replace(parts[2]), rest))
	}
	all, err := Parse(strings.Join(documents, "\n---\n"), Namespaces{})
	if err != nil {
		t.Fatal(err)
	}
	sorted, err := releaseOf(all, strings.Fields(honor))
	if err != nil {
		t.Fatal(err)
	}
	return sorted
}

func namesOf(hooks []hook) []string {
	var names []string
	for _, each := range hooks {
		names = append(names, each.Ref().Name)
	}
	return names
}

func (r release) tell(steps []step) string {
	verbs := map[verb]string{writeObjects: "write", startHooks: "start", await: "await", deleteHooks: "delete", pruneObjects: "prune", awaitWritten: "settle"}
	var told []string
	for _, each := range steps {
		words := append([]string{verbs[each.verb]}, namesOf(each.hooks)...)
		for _, key := range each.keys {
			words = append(words, r.objects[key].Ref().Name)
		}
		told = append(told, strings.Join(words, " "))
	}
	return strings.Join(told, ", ")
}

func (r release) wholeSchedule(why occasion) []step {
	return r.schedule(work{occasion: why, due: slices.Collect(maps.Keys(r.objects))})
}

func TestSchedules(t *testing.T) {
	for name, c := range map[string]struct {
		honor     string
		why       occasion
		documents []string
		want      string
	}{
		"without hooks": {"", repair, []string{"Deployment web", "Namespace shop", "Secret key hook=pre-install", "Job bye hook=pre-delete"},
			"write shop, write key, write web, prune, settle"},
		"a repair runs no hook": {"helm", repair, []string{"Secret x", "Job a hook=pre-upgrade"}, "write x, prune, settle"},
		"Helm goes one at a time, by name before kind, and cleans up backwards": {"helm", install,
			[]string{"Secret x", "Secret b hook=pre-install, policy=hook-succeeded", "Job a hook=pre-install, policy=hook-succeeded", "Job up hook=pre-upgrade"},
			"start a, await a, start b, await b, delete b a, write x, prune, settle"},
		"Helm ignores waves": {"helm", upgrade, []string{"Secret x Wave='1'", "Deployment y"}, "write x, write y, prune, settle"},
		"Argo CD starts a wave whole, by kind before name, and cleans up at the end": {"argocd", upgrade,
			[]string{"Secret x", "Widget a Hook=PreSync", "Job b Hook=PreSync", "Secret c Hook=PreSync, Policy=HookSucceeded", "Job d Hook=PreSync, Wave='1'"},
			"start c b a, await c b a, start d, await d, write x, prune, settle, delete c"},
		"a Sync hook goes with its wave": {"argocd", install, []string{"Secret x", "Secret y Wave='2'", "Job a Hook=Sync", "Job b Hook=Sync, Wave='2'"},
			"write x, start a, await a x, write y, start b, await b, prune, settle"},
		"PostSync waits for the last wave": {"argocd", install, []string{"Job x", "Job a Hook=PostSync"}, "write x, prune, await x, settle, start a, await a"},
		"Argo CD takes Helm's hooks and weights for its own": {"argocd", upgrade,
			[]string{"Secret x weight='1'", "Deployment y", "Job a hook=pre-install", "Job b Hook=Skip, hook=pre-upgrade", "Job c hook=test"},
			"start a, await a, write y, await y, write x, prune, settle"},
		"a wave beats a weight": {"argocd", install, []string{"Secret x", "Job a Hook=PreSync, Wave='2', weight='0'", "Job b Hook=PreSync, weight='1'"},
			"start b, await b, start a, await a, write x, prune, settle"},
		"with both, each tool has its own hooks": {"argocd helm", upgrade, []string{"Secret x", "Job a hook=pre-install", "Job b hook=pre-install, Hook=PreSync"},
			"start b, await b, write x, prune, settle"},
		"a Namespace comes before a hook in it": {"argocd", install, []string{"Namespace shop Wave='-1'", "Job a Hook=PreSync"},
			"write shop, start a, await a, prune, settle"},
		"a CRD moves up to its first object, and no further": {"argocd", install,
			[]string{"CustomResourceDefinition crd Wave='5'", "Widget w Wave='2'", "Secret x", "Namespace other Wave='3'"},
			"write x, await x, write crd, write w, await crd w, write other, prune, settle"},
		"an object is written again after a hook of its name": {"helm", install, []string{"Secret x", "Secret x hook=post-install"},
			"write x, prune, settle, start x, await x, write x, settle"},
		"two hooks of one name keep the order of the text": {"helm", install,
			[]string{"Secret x", "Job a hook=pre-install, policy=hook-succeeded", "Job a hook=post-install"},
			"start a, await a, delete a, write x, prune, settle, start a, await a"},
	} {
		sorted := releaseFrom(t, c.honor, c.documents...)
		if got := sorted.tell(sorted.wholeSchedule(c.why)); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, c.want)
		}
	}
}

func TestWhatASyncDoesNotWriteHoldsLaterWavesBack(t *testing.T) {
	sorted := releaseFrom(t, "argocd", "Deployment early", "Secret key", "Secret x Wave='1'", "Widget beside Wave='1'", "Job a Hook=PostSync")
	steps := sorted.schedule(work{occasion: upgrade, due: []string{"Secret/shop/x"}, isSync: true})
	if got := sorted.tell(steps); got != "await early, write x, prune, await x beside, settle, start a, await a" {
		t.Errorf("the schedule is %s", got)
	}
}

func TestWhatAFailureDeletes(t *testing.T) {
	byHelm := releaseFrom(t, "helm", "Secret x", "Secret a hook=pre-install, policy=hook-succeeded", "Secret b hook=pre-install, policy=hook-failed",
		"Job c hook=pre-install, policy=hook-failed", "Job d hook=pre-install, policy=hook-succeeded")
	byArgo := releaseFrom(t, "argocd", "Secret x", "Secret a Hook=PreSync, Policy=HookSucceeded", "Secret b Hook=PreSync, Policy=HookFailed",
		"Job c Hook=PostSync, policy=hook-failed")
	for _, c := range []struct {
		release      release
		failed, want string
	}{
		{byHelm, "start c", ""},
		{byHelm, "await c", "c a"},
		{byHelm, "await d", "a"},
		{byHelm, "write x", ""},
		{byArgo, "write x", "b"},
		{byArgo, "await c", "b c"},
	} {
		steps := c.release.wholeSchedule(install)
		at := slices.IndexFunc(steps, func(each step) bool { return c.release.tell([]step{each}) == c.failed })
		if got := strings.Join(namesOf(abandoned(steps[:at+1])), " "); got != c.want {
			t.Errorf("after %s, %q is deleted, and not %q", c.failed, got, c.want)
		}
	}
}

func TestTwoHooksOfOneNameCannotBothBeObjects(t *testing.T) {
	const hook = "{apiVersion: v1, kind: Secret, metadata: {name: a, annotations: {helm.sh/hook: %s}}}"
	all, err := Parse(fmt.Sprintf(hook+"\n---\n"+hook, "pre-install", "post-install"), Namespaces{})
	if err != nil {
		t.Fatal(err)
	}
	_, err = releaseOf(all, nil)
	if err == nil || !strings.Contains(err.Error(), "Secret a is there a second time") {
		t.Errorf("the error is %v", err)
	}
}
