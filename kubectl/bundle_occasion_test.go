package kubectl_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/providertest"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// soon ends a wait that a fault would make endless.
const soon = "timeouts {\ncreate = \"40s\"\nupdate = \"40s\"\ndelete = \"40s\"\n}"

var helmEvents = []string{"pre-install", "post-install", "pre-upgrade", "post-upgrade", "pre-delete", "post-delete"}

// withEachHook returns a bundle with two objects, any others, and a hook of each event. ran tells which have run.
func withEachHook(others []string, arguments ...string) string {
	all := append([]string{annotatedMap("x", "a: b"), annotatedMap("other", "a: b")}, others...)
	for _, event := range helmEvents {
		all = append(all, annotatedMap(event, "helm.sh/hook: "+event))
	}
	return bundle(documents(all...), append(arguments, honorHelm, inOurs)...)
}

// ran checks which hooks have run since the last call, and that the plan has listed those of an install or upgrade.
func ran(w *workspace, result providertest.Result, wanted ...string) {
	w.T.Helper()
	var found []string
	for _, event := range helmEvents {
		if w.Get("v1 ConfigMap "+event) != nil {
			found = append(found, event)
			w.Delete("v1 ConfigMap " + event)
		}
		if slices.Contains(wanted, event) {
			result.Has("run ConfigMap @ns/" + event)
		}
	}
	same(w, "the hooks that ran", strings.Join(found, " "), strings.Join(wanted, " "))
}

var installHooks, upgradeHooks = helmEvents[:2], helmEvents[2:4]

func TestWhenNothingOfTheReleaseIsThereItIsAnInstall(t *testing.T) {
	w := providertest.New(t)
	others := []string{
		annotatedMap("kept", "helm.sh/resource-policy: keep"),
		annotated("rbac.authorization.k8s.io/v1, kind: ClusterRole", `"@ns"`, "a: b", "rules: []"),
	}
	ran(w, w.Config(withEachHook(others)).Converges().Lacks("upgrade"), installHooks...)
	w.Delete(theConfigMap)
	ran(w, w.Converges().Lacks("run "))

	// What is kept, and what is outside the namespace, says nothing of what the hooks have made.
	w.Delete(theConfigMap)
	w.Delete("v1 ConfigMap other")
	ran(w, w.Converges().Lacks("upgrade"), installHooks...)
	w.Holds("rbac.authorization.k8s.io/v1 ClusterRole @ns", `metadata.annotations["kubemux.io/progress"]`, "null")
}

func TestWhatIsLeftOfAnUninstalledReleaseDoesNotMakeAnUpgrade(t *testing.T) {
	w := providertest.New(t)
	runHelm(w, "install", "shop", "./chart")
	runHelm(w, "uninstall", "shop")
	w.Delete("v1 ConfigMap installed")
	w.Config(release("first")).Converges().Has("(post-install)").Lacks("upgrade")
	w.Require("v1 ConfigMap installed")
	w.Gone("v1 ConfigMap upgraded")
}

func TestAReleaseThatStateHasLostIsUpgraded(t *testing.T) {
	w := providertest.New(t)
	ran(w, w.Config(withEachHook(nil)).Converges(), installHooks...)
	w.Forget(theBundle)
	ran(w, w.Converges(), upgradeHooks...)
}

func TestAReleaseThatMovesToAnotherNamespaceIsInstalledThere(t *testing.T) {
	w := providertest.New(t)
	w.Put(`{apiVersion: v1, kind: Namespace, metadata: {name: "@ns-old"}}`)
	config := withEachHook([]string{annotated("rbac.authorization.k8s.io/v1, kind: ClusterRole", `"@ns"`, "a: b", "rules: []")})
	w.Config(strings.Replace(config, inOurs, `default_namespace = "@ns-old"`, 1)).Converges()
	ran(w, w.Config(config).Converges(), installHooks...)
	w.Gone("v1 ConfigMap @ns-old/x")
}

func TestAnInstallThatIsKilledAfterALossIsNotTakenForDone(t *testing.T) {
	w := providertest.New(t)
	ran(w, w.Config(withEachHook(nil)).Converges(), installHooks...)
	w.Delete(theConfigMap)
	w.Delete("v1 ConfigMap other")
	atTheLastHook := func(r *http.Request) bool { return isWrite(r) && strings.HasSuffix(r.URL.Path, "/post-install") }
	ran(w, w.RunKilled(w.Proxy(), providertest.Kill{At: atTheLastHook}), "pre-install")
	ran(w, w.Converges(), installHooks...)
}

func TestAnUpgradeStopsIfTheReleaseHasGoneSinceItsPlan(t *testing.T) {
	w := providertest.New(t)
	ran(w, w.Config(withEachHook(nil)).Converges(), installHooks...)
	w.Config(withEachHook([]string{annotatedMap("new", "a: b")}))
	ran(w, w.RunSaved(func() {
		w.Delete(theConfigMap)
		w.Delete("v1 ConfigMap other")
	}).Failed().Has("The release is gone"))
	w.Gone("v1 ConfigMap new")
	ran(w, w.Converges(), installHooks...)
}

// renamed returns the bundle under the name "second".
func renamed(config string) string { return strings.Replace(config, `"all"`, `"second"`, 1) }

func TestARenamedBundleIsEitherUpgradedOrUninstalledAndInstalled(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ first, hooks string }{
		"the destroy starts first": {theBundle, "pre-delete post-delete pre-install post-install"},
		"the create starts first":  {"kubectl_manifests.second", "pre-upgrade post-upgrade"},
	} {
		t.Run(name, func(t *testing.T) {
			w := providertest.New(t)
			config := withEachHook(nil)
			ran(w, w.Config(config).Converges(), installHooks...)
			history := startHistory(w)
			w.Config(renamed(config))
			w.RunOverlapping(w.Proxy(), c.first, isWrite).Succeeded()
			var hooks []string
			for _, event := range history() {
				if name := strings.TrimPrefix(event, "wrote "); slices.Contains(helmEvents, name) {
					hooks = append(hooks, name)
				}
			}
			same(w, "the hooks that ran", strings.Join(hooks, " "), c.hooks)
			w.Settles()
		})
	}
}

func TestARenamedBundleWhoseOldHalfRefusesToGoIsUpgraded(t *testing.T) {
	w := providertest.New(t)
	config := withEachHook([]string{annotatedJob("guard", "helm.sh/hook: pre-delete", "crash")})
	ran(w, w.Config(config).Converges(), installHooks...)
	w.Config(renamed(config))
	ran(w, w.RunOverlapping(w.Proxy(), theBundle, isWrite).Failed(), upgradeHooks...)
}

func TestAnInstallThatFailedIsAnInstallUntilItSucceeds(t *testing.T) {
	config := func(image string, arguments ...string) string {
		return withEachHook([]string{annotatedJob("check", `helm.sh/hook: post-install, helm.sh/hook-weight: "1"`, image)}, arguments...)
	}
	t.Run("the first", func(t *testing.T) {
		w := providertest.New(t)
		ran(w, w.Config(config("crash")).Fails(), installHooks...)
		ran(w, w.Config(config("app")).Converges().Lacks("upgrade", "-delete"), installHooks...)
	})
	t.Run("the first, without its note", func(t *testing.T) {
		w := providertest.New(t)
		ran(w, w.Config(config("crash")).Fails(), installHooks...)
		w.Edit(theConfigMap, `{"metadata": {"annotations": {"`+object.Progress+`": null}}}`)
		ran(w, w.Config(config("app")).Converges(), installHooks...)
	})
	t.Run("one on request", func(t *testing.T) {
		w := providertest.New(t)
		ran(w, w.Config(config("app")).Converges(), installHooks...)
		ran(w, w.Config(config("crash", `rerun_hooks = "install"`)).Fails(), installHooks...)
		w.SetPrivate(theBundle, nil)
		ran(w, w.Config(config("app", `rerun_hooks = "install"`)).Converges(), installHooks...)
	})
}

func TestANewValueOfRerunHooksRunsThem(t *testing.T) {
	w := providertest.New(t)
	ran(w, w.Config(withEachHook(nil)).Converges(), installHooks...)
	uid := w.UID(theConfigMap)
	ran(w, w.Config(withEachHook(nil, `rerun_hooks = "1"`)).Converges(), upgradeHooks...)
	ran(w, w.Config(withEachHook(nil, `rerun_hooks = "install-2"`)).Converges(), installHooks...)
	ran(w, w.Config(withEachHook(nil)).Converges())
	w.Holds(theConfigMap, "metadata.uid", uid)
}

func TestAReplacementListsItsDeleteHooks(t *testing.T) {
	all := []string{"pre-install", "post-install", "pre-delete", "post-delete"}
	t.Run("-replace", func(t *testing.T) {
		w := providertest.New(t)
		w.Config(withEachHook([]string{annotatedMap("dropped", "helm.sh/hook: pre-delete")})).Converges()
		ran(w, w.Config(withEachHook(nil)).RunReplacing(theBundle).Succeeded().Has("@ns/dropped"), all...)
		result := w.RunReplacing(theBundle).Succeeded().Lacks("@ns/dropped")
		ran(w, result, all...)
		same(w, "whether the saved plan has the hook", strings.Contains(result.Planned(theBundle, "planned_changes"), "/pre-delete ("), true)
		w.Settles()
	})
	t.Run("taint", func(t *testing.T) {
		w := providertest.New(t)
		// Terraform gives the destroy none of the old private state, which has a body of this size.
		packed := annotatedMap("large", "padding: "+strings.Repeat("a", object.Threshold))
		ran(w, w.Config(withEachHook([]string{packed})).Converges(), installHooks...)
		w.Taint(theBundle)
		ran(w, w.Converges(), all...)
	})
}
