package kubectl_test

import (
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/providertest"
	"github.com/kubemux/terraform-provider-kubemux/internal/dev/testcluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

const (
	honorArgo = `honor_annotations = ["argocd"]`
	inOurs    = `override_namespace = "@ns"`
)

func TestAFailedHookStopsTheUpgradeAndRunsAgain(t *testing.T) {
	w := providertest.New(t)
	config := func(version, image string) string {
		job := annotatedJob("migrate", "helm.sh/hook: pre-upgrade", image)
		return bundle(documents(annotatedMap("x", "version: "+version), job), honorHelm, inOurs)
	}
	w.Config(config("first", "app")).Converges()
	w.Config(config("second", "crash")).Fails().Has("Job @ns/migrate", "failed")
	w.Holds(theConfigMap, "metadata.annotations.version", "first")
	w.Plan().Has("run Job @ns/migrate")

	w.Config(config("second", "app")).Converges()
	w.Holds(theConfigMap, "metadata.annotations.version", "second")

	uid := w.UID("batch/v1 Job migrate")
	w.Delete(theConfigMap)
	w.Converges().Lacks("run Job")
	w.Holds("batch/v1 Job migrate", "metadata.uid", uid)
}

func TestHooksAreOrdinaryObjectsUnlessHonouredButKeepHoldsAlways(t *testing.T) {
	w := providertest.New(t)
	hook := annotatedMap("x", "helm.sh/hook: pre-install")
	w.Config(bundle(documents(hook, annotatedMap("kept", "helm.sh/resource-policy: keep")), inOurs)).Converges()
	w.Config(bundle(hook, inOurs)).Converges().Has("forget ConfigMap @ns/kept", "says keep")
	stays(w, theConfigMap, "v1 ConfigMap kept")
}

func TestWhatHelmPassesOverIsAWarning(t *testing.T) {
	w := providertest.New(t)
	w.Config(bundle(documents(
		annotatedMap("x", "a: b"),
		annotatedMap("unknown", `helm.sh/hook: "pre-install,pre-setup"`),
		annotatedMap("heavy", "helm.sh/hook: pre-install, helm.sh/hook-weight: heavy"),
		annotatedMap("empty", `helm.sh/hook: pre-install, helm.sh/hook-weight: ""`),
		annotatedMap("blank", "helm.sh/hook: pre-install, helm.sh/hook-weight: null"),
	), honorHelm, inOurs)).Converges().
		Has(`ConfigMap @ns/unknown: "pre-setup" is not one of Helm's hooks`, "ConfigMap @ns/heavy: helm.sh/hook-weight is not a whole number")
	w.Gone("v1 ConfigMap unknown")
	stays(w, "v1 ConfigMap heavy", "v1 ConfigMap empty", "v1 ConfigMap blank")

	for _, unquoted := range []string{"helm.sh/hook: post-upgrade, helm.sh/hook-weight: 5", argoWave + "5"} {
		w.Config(bundle(documents(annotatedMap("x", "a: b"), annotatedMap("odd", unquoted)), honorArgo, inOurs))
		w.TryPlan().Failed().Has("ConfigMap @ns/odd", "Put its number in quotes")
	}
	w.Config(bundle(annotatedMap("x", "helm.sh/hook: pre-install"), honorHelm, inOurs)).TryPlan().Failed().Has("every document of the bundle is a hook")
}

func TestAHookWithAnUnknownDeletePolicyIsKept(t *testing.T) {
	w := providertest.New(t)
	config := func(version string) string {
		hook := annotatedMap("seed", `helm.sh/hook: "pre-install,pre-upgrade", helm.sh/hook-delete-policy: never, version: `+version)
		return bundle(documents(annotatedMap("x", "a: b"), hook), honorHelm, inOurs)
	}
	w.Config(config("first")).Converges()
	uid := w.UID("v1 ConfigMap seed")
	w.Config(config("second")).Converges()
	w.Holds("v1 ConfigMap seed", "metadata.uid", uid, "metadata.annotations.version", "second")
}

func TestAHelmHookWithGenerateNameGetsANewNameEachTime(t *testing.T) {
	w := providertest.New(t)
	const hook = `{apiVersion: v1, kind: Secret, metadata: {generateName: seed-, annotations: {helm.sh/hook: "pre-install,pre-upgrade"}}}`
	for i, version := range []string{"first", "second"} {
		w.Config(bundle(documents(annotatedMap("x", "version: "+version), hook), honorHelm, inOurs)).Converges().Has("run Secret @ns/seed-*")
		same(w, "the number of Secrets", len(w.List("v1 Secret")), i+1)
	}
}

func TestOneNameMayBeBothHookAndObject(t *testing.T) {
	const account = "v1 ServiceAccount app"
	config := func(version, hook string) string {
		return bundle(documents(
			annotated("v1, kind: ServiceAccount", "app", hook, "imagePullSecrets: [{name: hook}]"),
			annotated("v1, kind: ServiceAccount", "app", "a: b", "automountServiceAccountToken: false"),
			annotatedMap("x", "version: "+version),
		), honorHelm, inOurs)
	}
	t.Parallel()
	for _, hook := range []string{
		`helm.sh/hook: "pre-install,pre-upgrade"`,
		`helm.sh/hook: "pre-install,pre-upgrade", helm.sh/hook-delete-policy: hook-succeeded`,
		`helm.sh/hook: "post-install,post-upgrade", helm.sh/hook-delete-policy: "before-hook-creation,hook-succeeded"`,
	} {
		t.Run(hook, func(t *testing.T) {
			w := providertest.New(t)
			isTheObject := func() {
				w.Holds(account, "automountServiceAccountToken", "false", "imagePullSecrets", "null",
					"metadata.annotations", `{"a":"b","kubemux.io/bundle":"`+w.Attribute(theBundle, "id")+`"}`)
			}
			w.Config(config("first", hook)).Converges()
			isTheObject()
			w.Config(config("second", hook)).Converges().Has("replace ServiceAccount @ns/app (a hook of the same name deletes it)")
			isTheObject()
			w.Destroy()
			w.Gone(account)
		})
	}
}

func TestAnObjectTakesItsEditAfterAHookOfItsNameHasChangedItInPlace(t *testing.T) {
	t.Parallel()
	for _, event := range upgradeHooks {
		t.Run(event, func(t *testing.T) {
			w := providertest.New(t)
			config := func(version string) string {
				hook := annotatedMap("x", "helm.sh/hook: "+event+", helm.sh/hook-delete-policy: hook-failed, both: hook")
				return bundle(documents(hook, annotatedMap("x", "both: object, version: "+version+", only-"+version+": a")), honorHelm, inOurs)
			}
			w.Config(config("first")).Converges()
			uid := w.UID(theConfigMap)
			w.Config(config("second")).Converges()
			w.Holds(theConfigMap, "metadata.uid", uid, "metadata.annotations",
				`{"both":"object","kubemux.io/bundle":"`+w.Attribute(theBundle, "id")+`","only-second":"a","version":"second"}`)
		})
	}
}

func TestAHookDoesNotDisplaceAnObjectThatMayHoldData(t *testing.T) {
	w := providertest.New(t)
	config := func(version string) string {
		return bundle(documents(
			annotated("v1, kind: Service", "app", "helm.sh/hook: pre-upgrade", "spec: {ports: [{port: 1}]}"),
			annotated("v1, kind: Service", "app", "version: "+version, "spec: {type: LoadBalancer, ports: [{port: 80}]}"),
		), honorHelm, inOurs)
	}
	w.Config(config("first")).Converges()
	uid := w.UID("v1 Service app")
	w.Config(config("second")).Converges().Has("The hook Service @ns/app was not applied").Lacks("replace Service")
	w.Holds("v1 Service app", "metadata.uid", uid, "spec.ports[0].port", "80")
}

func TestAHookForDeletesOrTestsIsNeverAnObject(t *testing.T) {
	body := documents(
		annotatedMap("x", "a: b"),
		annotatedJob("uninstall", "helm.sh/hook: pre-delete", "app"),
		annotatedMap("tested", `helm.sh/hook: "test, pre-rollback"`),
		annotatedMap("argos", "argocd.argoproj.io/hook: PostDelete"),
	)
	t.Parallel()
	for name, honor := range map[string]string{"unset": "", "argocd": honorArgo, "helm": honorHelm} {
		t.Run(name, func(t *testing.T) {
			w := providertest.New(t)
			w.Config(bundle(body, honor, inOurs)).Converges().Lacks("add Job")
			w.Gone("batch/v1 Job uninstall", "v1 ConfigMap tested", "v1 ConfigMap argos")
			w.Destroy()
			same(w, "whether the Job has run", w.Get("batch/v1 Job uninstall") != nil, honor != "")
		})
	}
}

func TestThePlanNamesWhatBecomesOfAnObjectThatIsNowAHook(t *testing.T) {
	w := providertest.New(t)
	config := func(spent, renewed, tested string) string {
		return bundle(documents(
			annotatedMap("x", "a: b"),
			annotated("v1, kind: Secret", "spent", spent, "data: {}"),
			annotatedMap("renewed", renewed),
			annotatedMap("tested", tested),
		), honorHelm, inOurs)
	}
	w.Config(config("", "", "")).Converges()
	uid := w.UID("v1 ConfigMap renewed")
	w.Config(config("helm.sh/hook: pre-upgrade, helm.sh/hook-delete-policy: hook-succeeded", "helm.sh/hook: post-upgrade", "helm.sh/hook: test")).
		Converges().Has("delete Secret @ns/spent (it is now a hook", "replace ConfigMap @ns/renewed", "prune ConfigMap @ns/tested").Lacks("stays in the cluster")
	w.Gone("v1 Secret spent", "v1 ConfigMap tested")
	same(w, "whether the ConfigMap is new", w.UID("v1 ConfigMap renewed") != uid, true)
}

func TestGoingBackAfterAFailedHookRunsTheHooks(t *testing.T) {
	w := providertest.New(t)
	config := func(version, image string) string {
		before := annotatedMap("before", "helm.sh/hook: pre-upgrade, version: "+version)
		after := annotatedJob("check", "helm.sh/hook: post-upgrade", image)
		return bundle(documents(annotatedMap("x", "version: "+version), before, after), honorHelm, inOurs)
	}
	w.Config(config("first", "app")).Converges()
	w.Config(config("second", "crash")).Fails()
	w.Config(config("first", "app")).Converges().Has("run Job @ns/check")
	w.Holds("v1 ConfigMap before", "metadata.annotations.version", "first")
}

func TestArgoSyncOptionsKeepAnObject(t *testing.T) {
	const options = "argocd.argoproj.io/sync-options: "
	w := providertest.New(t)
	plain := annotatedMap("x", options+"Validate=false")
	undeleted := annotatedMap("undeleted", options+"Delete=false")
	unpruned := annotatedMap("unpruned", options+`"Validate=false, Prune=false"`)
	w.Config(bundle(documents(plain, undeleted, unpruned), honorArgo, inOurs)).Converges()
	w.Config(bundle(documents(plain, undeleted), honorArgo, inOurs)).Converges().Has("forget ConfigMap @ns/unpruned")
	w.Destroy()
	w.Gone(theConfigMap)
	stays(w, "v1 ConfigMap undeleted", "v1 ConfigMap unpruned")
}

func TestAnObjectThatBecomesAHookIsKept(t *testing.T) {
	w := providertest.New(t)
	body := documents(annotatedMap("x", "a: b"), annotatedMap("seed", "helm.sh/hook: pre-install"))
	w.Config(bundle(body, inOurs)).Converges()
	uid := w.UID("v1 ConfigMap seed")
	w.Config(bundle(body, honorHelm, inOurs)).Converges().Has("forget ConfigMap @ns/seed", "it is now a hook")
	w.Holds("v1 ConfigMap seed", "metadata.uid", uid, `metadata.annotations["kubemux.io/bundle"]`, "null")
}

func TestAHookLeavesNoClaimOnAnotherBundlesObject(t *testing.T) {
	w := providertest.New(t)
	holder := providertest.Bundle.Resource("holder", annotatedMap("shared", "a: b"), inOurs)
	w.Config(holder).Converges()
	w.Config(holder, bundle(documents(annotatedMap("x", "a: b"), annotatedMap("shared", "helm.sh/hook: pre-install")), honorHelm, inOurs)).Converges()
	w.Destroy()
	w.Gone("v1 ConfigMap shared")
}

func TestAHookThatIsLeftFromAnEarlierRunSaysSo(t *testing.T) {
	config := func(version, policy, image string) string {
		job := annotatedJob("migrate", `helm.sh/hook: pre-upgrade, helm.sh/hook-delete-policy: `+policy, image)
		return bundle(documents(annotatedMap("x", "version: "+version), job), honorHelm, inOurs)
	}
	t.Run("it had succeeded", func(t *testing.T) {
		w := providertest.New(t)
		w.Config(config("first", "hook-failed", "app")).Converges()
		w.Config(config("second", "hook-failed", "app")).Converges().Lacks("did not run again")
		w.Config(config("third", "hook-failed", "app")).Converges().Has("Job @ns/migrate did not run again", "before-hook-creation")
	})
	t.Run("it had failed", func(t *testing.T) {
		const advice = "A hook is left from an earlier run"
		w := providertest.New(t)
		w.Config(config("first", "hook-succeeded", "app")).Converges()
		w.Config(config("second", "hook-succeeded", "crash")).Fails().Lacks(advice)
		w.Fails().Has(advice, "Job @ns/migrate")
		w.Config(config("second", "hook-succeeded", "app")).Fails().Has(advice).Lacks("set replace_on_immutable")
		w.Delete("batch/v1 Job migrate")
		w.Await("batch/v1 Job migrate", func(live object.Object) bool { return live == nil })
		w.Converges()
	})
}

func TestAHookThatMustBeKeptIsUpdatedInPlace(t *testing.T) {
	const rule = "rule {\nname = \"ruled\"\napply_only = true\n}"
	config := func(version string) string {
		hook := `helm.sh/hook: "pre-install,pre-upgrade", version: ` + version + ", only-" + version + ": a"
		return bundle(documents(
			annotatedMap("x", "a: b"),
			annotatedMap("ruled", hook),
			annotatedMap("kept", hook+", helm.sh/resource-policy: keep"),
		), honorHelm, inOurs, rule)
	}
	w := providertest.New(t)
	w.Config(config("first")).Converges()
	ruled, kept := w.UID("v1 ConfigMap ruled"), w.UID("v1 ConfigMap kept")
	w.Config(config("second")).Converges()
	w.Holds("v1 ConfigMap ruled", "metadata.uid", ruled, "metadata.annotations.version", "second")
	w.Holds("v1 ConfigMap kept", "metadata.uid", kept, "metadata.annotations.version", "second", "metadata.annotations.only-first", "null")
}

func TestAKeptHookThatCannotChangeNamesWhatKeepsIt(t *testing.T) {
	config := func(role string) string {
		binding := annotated("rbac.authorization.k8s.io/v1, kind: RoleBinding", "binding", `helm.sh/hook: "pre-install,pre-upgrade"`,
			"roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: "+role+"}")
		return bundle(documents(annotatedMap("x", "a: b"), binding), honorHelm, inOurs, "apply_only = true")
	}
	w := providertest.New(t)
	w.Config(config("first")).Converges()
	w.Config(config("second")).Fails().Has("RoleBinding @ns/binding", "apply_only").Lacks("before-hook-creation")
}

func TestAHookThatStillRunsFromAnEarlierApplyEndsAndRunsAgain(t *testing.T) {
	const job = "batch/v1 Job migrate"
	config := func(version string, arguments ...string) string {
		hook := jobAs("late", "migrate", "helm.sh/hook: pre-upgrade, helm.sh/hook-delete-policy: hook-succeeded")
		return bundle(documents(annotatedMap("x", "version: "+version), hook), append(arguments, honorHelm, inOurs)...)
	}
	w := providertest.New(t)
	w.Config(config("first")).Apply()
	w.Config(config("second", `timeouts { update = "1s" }`)).Fails().Has("Job @ns/migrate")
	history := startHistory(w)
	// The Job gets its account, and so ends, only once the next apply has found it running.
	var once sync.Once
	w.Proxy().Inject(func(r *http.Request) testcluster.Fault {
		if isWrite(r) && strings.HasSuffix(r.URL.Path, "/jobs/migrate") {
			once.Do(func() { w.Put(`{apiVersion: v1, kind: ServiceAccount, metadata: {name: late, namespace: "@ns"}}`) })
		}
		return nil
	})
	w.Config(config("third", soon)).Converges().Lacks("did not run again")
	same(w, "what has happened", strings.Join(slices.Compact(history()), ", "),
		"ran migrate, deleted migrate, made migrate, ran migrate, deleted migrate, wrote x third")
	w.Gone(job)
}

func TestAHookThatBecomesAnObjectLosesWhatOnlyTheHookHad(t *testing.T) {
	w := providertest.New(t)
	w.Config(bundle(documents(annotatedMap("other", "a: b"), annotatedMap("x", "helm.sh/hook: pre-install, a: b")), honorHelm, inOurs)).Converges()
	w.Config(bundle(documents(annotatedMap("other", "a: b"), annotatedMap("x", "a: b")), honorHelm, inOurs)).Converges()
	w.Holds(theConfigMap, "metadata.annotations", `{"a":"b","kubemux.io/bundle":"`+w.Attribute(theBundle, "id")+`"}`)
}

func TestThePlanShowsTheEditOfAHookThatRunsOnlyLater(t *testing.T) {
	config := func(role string) string {
		binding := annotated("rbac.authorization.k8s.io/v1, kind: RoleBinding", "cleaner", "helm.sh/hook: post-delete",
			"roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "+role+"}")
		return bundle(documents(annotatedMap("x", "a: b"), binding, annotatedMap("plain", "helm.sh/hook: pre-delete")), honorHelm, inOurs)
	}
	w := providertest.New(t)
	w.Config(config("view")).Converges().Has("defer RoleBinding @ns/cleaner (post-delete)").Lacks("plain")
	result := w.Config(config("cluster-admin")).Converges().Has("defer RoleBinding @ns/cleaner (post-delete)", "roleRef.name", "cluster-admin").Lacks("plain")
	same(w, "whether the lines are in the saved plan", result.Planned(theBundle, "planned_changes") != providertest.Unknown, true)
	w.Gone("rbac.authorization.k8s.io/v1 RoleBinding cleaner")
}
