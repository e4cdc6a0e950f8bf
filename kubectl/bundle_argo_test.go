package kubectl_test

import (
	"testing"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/providertest"
)

const (
	argoHook   = "argocd.argoproj.io/hook: "
	argoWave   = "argocd.argoproj.io/sync-wave: "
	argoPolicy = "argocd.argoproj.io/hook-delete-policy: "
)

func TestSyncWavesAndHooksKeepTheirOrder(t *testing.T) {
	w := providertest.New(t)
	writes := record(w.Proxy())
	w.Config(bundle(documents(
		annotated("v1, kind: ServiceAccount", "late", argoWave+`"2"`, "automountServiceAccountToken: false"),
		annotatedMap("plain", "a: b"),
		annotatedJob("early", argoWave+`"-1"`, "app"),
		annotatedMap("between", argoHook+"Sync, "+argoWave+`"1"`),
		annotatedMap("after", argoHook+"PostSync, argocd.argoproj.io/hook-delete-policy: HookSucceeded"),
		`{apiVersion: v1, kind: ConfigMap, metadata: {generateName: before-, annotations: {`+argoHook+`PreSync}}}`,
		annotatedMap("skipped", argoHook+"Skip"),
		annotatedMap("sorry", argoHook+"SyncFail"),
	), honorArgo, inOurs)).Converges()
	same(w, "the writes of a sync", writes.take(), "write before-hook, write early, write plain, write between, write late, write after, delete after")
	w.Destroy()
	same(w, "the writes of a destroy", writes.take(), "delete late, delete plain, delete early")
}

func TestAFailedWaveHoldsTheNextBackAndRunsTheFailureHooks(t *testing.T) {
	w := providertest.New(t)
	w.Config(bundle(documents(
		annotatedJob("early", `argocd.argoproj.io/sync-wave: "-1"`, "crash"),
		annotatedMap("x", "a: b"),
		annotatedMap("sorry", "argocd.argoproj.io/hook: SyncFail"),
	), honorArgo, inOurs)).Fails().Has("Job @ns/early")
	w.Gone(theConfigMap)
	w.Require("v1 ConfigMap sorry")
}

func TestANamespaceInAWaveComesBeforeTheHookThatNeedsIt(t *testing.T) {
	w := providertest.New(t)
	w.Config(bundle(documents(
		annotated("v1, kind: Namespace", `"@ns-own"`, argoWave+`"-1"`, "spec: {}"),
		annotatedMap("seed", argoHook+"PreSync"),
	), honorArgo, `override_namespace = "@ns-own"`)).Converges()
	w.Require("v1 ConfigMap @ns-own/seed")
}

// jobAs returns a Job whose pod is not made until its ServiceAccount exists.
func jobAs(account, name, annotations string) string {
	pod := "{serviceAccountName: " + account + ", restartPolicy: Never, containers: [{name: app, image: app}]}"
	return annotated("batch/v1, kind: Job", name, annotations, "spec: {template: {spec: "+pod+"}}")
}

func annotatedAccount(name, annotations string) string {
	return annotated("v1, kind: ServiceAccount", name, annotations, "automountServiceAccountToken: false")
}

func TestAHookThatSucceededGoesWhenTheWholeSyncHas(t *testing.T) {
	w := providertest.New(t)
	writes := record(w.Proxy())
	w.Config(bundle(documents(
		annotatedMap("x", "a: b"),
		annotatedAccount("migrator", argoHook+"PreSync, "+argoPolicy+"HookSucceeded"),
		jobAs("migrator", "migrate", argoHook+"Sync"),
	), honorArgo, inOurs, soon)).Converges()
	same(w, "the writes", writes.take(), "write migrator, write x, write migrate, delete migrator")
}

func TestArgoCDReadsHelmsAnnotations(t *testing.T) {
	w := providertest.New(t)
	writes := record(w.Proxy())
	w.Config(bundle(documents(
		annotatedMap("x", "a: b"),
		annotatedMap("a-late", argoHook+`PreSync, helm.sh/hook-weight: "2"`),
		annotatedMap("b-upgrade", `helm.sh/hook: pre-upgrade, helm.sh/hook-weight: "1", helm.sh/hook-delete-policy: hook-succeeded`),
		annotatedMap("c-early", argoHook+"PreSync"),
	), honorArgo, inOurs)).Converges().Has("PreSync").Lacks("pre-upgrade")
	same(w, "the writes", writes.take(), "write c-early, write b-upgrade, write a-late, write x, delete b-upgrade")
}
