package kubectl_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/kubetest"
	"github.com/kubemux/terraform-provider-kubemux/internal/dev/providertest"
	"github.com/kubemux/terraform-provider-kubemux/internal/dev/testcluster"
)

func TestADestroyEndsAfterItsNamespaceWasDeleted(t *testing.T) {
	w := providertest.New(t)
	w.Config(bundle(documents(
		annotated("v1, kind: Namespace", `"@ns-own"`, "a: b", "spec: {}"),
		annotated("rbac.authorization.k8s.io/v1, kind: ClusterRole", `"@ns"`, "a: b", "rules: []"),
		annotatedJob("before", "helm.sh/hook: pre-delete", "app"),
		annotatedJob("after", "helm.sh/hook: post-delete", "app"),
	), honorHelm, `override_namespace = "@ns-own"`)).Converges()
	w.Delete("v1 Namespace @ns-own")
	w.Destroy().Has("The hook Job @ns-own/before was not run", "The hook Job @ns-own/after was not run", "Namespace @ns-own is gone")
	w.Gone("rbac.authorization.k8s.io/v1 ClusterRole @ns")
}

func TestADeleteHookWhoseAccountIsGoneDoesNotBlock(t *testing.T) {
	w := providertest.New(t)
	w.Config(bundle(documents(annotatedMap("x", "a: b"), annotatedAccount("app", "a: b"), jobAs("app", "before", "helm.sh/hook: pre-delete")),
		honorHelm, inOurs, soon)).Converges()
	w.Delete("v1 ServiceAccount app")
	w.Destroy().Has("ServiceAccount @ns/app is gone")
	w.Gone(theConfigMap)
}

// failDestroy has a destroy fail at the delete of one ConfigMap.
func failDestroy(w *workspace) {
	proxy := w.Proxy()
	proxy.Inject(func(r *http.Request) testcluster.Fault {
		if r.Method == http.MethodDelete && strings.HasSuffix(r.URL.Path, "/other") {
			return testcluster.Refuse(http.StatusForbidden, "")
		}
		return nil
	})
	ran(w, w.TryDestroy().Failed(), "pre-delete")
	proxy.Inject(nil)
}

func TestADeleteHookThatHasRunIsNotRunByTheRetry(t *testing.T) {
	w := providertest.New(t)
	ran(w, w.Config(withEachHook(nil)).Converges(), installHooks...)
	failDestroy(w)
	ran(w, w.Destroy().Lacks("pre-delete"), "post-delete")
}

func TestAnApplyAfterAFailedDestroyIsAnInstall(t *testing.T) {
	w := providertest.New(t)
	ran(w, w.Config(withEachHook(nil)).Converges(), installHooks...)
	failDestroy(w)
	ran(w, w.Converges(), installHooks...)
	ran(w, w.Destroy(), "pre-delete", "post-delete")
}

func TestAFailedHookAfterADestroyStopsOnlyTheFirst(t *testing.T) {
	w := providertest.New(t)
	after := annotatedJob("after", "helm.sh/hook: post-delete, helm.sh/hook-delete-policy: hook-succeeded", "crash")
	w.Config(bundle(documents(annotatedMap("x", "a: b"), after), honorHelm, inOurs)).Converges()
	w.TryDestroy().Failed().Has("Job @ns/after")
	first := w.UID("batch/v1 Job after")
	w.Destroy().Has("A hook after a destroy failed")
	same(w, "whether the hook was tried again", w.UID("batch/v1 Job after") != first, true)
}

// This test sets a variable, so it does not run beside others.
func TestAFailedHookBeforeADestroyKeepsTheObjectsUntilItIsSkipped(t *testing.T) {
	w := providertest.In(kubetest.On(t, kubetest.Shared(t)))
	w.Config(bundle(documents(annotatedMap("x", "a: b"), annotatedJob("guard", "helm.sh/hook: pre-delete", "crash")), honorHelm, inOurs)).Converges()
	for range 2 {
		w.TryDestroy().Failed().Has("Job @ns/guard", "KUBEMUX_SKIP_DELETE_HOOKS=true")
		stays(w, theConfigMap)
	}
	t.Setenv("KUBEMUX_SKIP_DELETE_HOOKS", "true")
	w.Destroy().Has("Delete hooks are not run").Lacks("run Job")
	w.Gone(theConfigMap)
}

func TestNoDeleteHookRunsWhileAnotherBundleHasTheRelease(t *testing.T) {
	w := providertest.New(t)
	first := withEachHook(nil)
	second := renamed(first)
	ran(w, w.Config(first).Converges(), installHooks...)
	ran(w, w.Config(first, second).Converges(), upgradeHooks...)
	ran(w, w.Config(second).Converges())
	stays(w, theConfigMap)
}
