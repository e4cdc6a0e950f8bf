package kubectl_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/providertest"
	"github.com/kubemux/terraform-provider-kubemux/internal/dev/testcluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

const (
	restarts = "restart_on_change = true"
	noWait   = "wait_for_rollout = false"
	theWeb   = "apps/v1 Deployment web"
	restart  = "Its pods restart"
)

// reader is a workload that reads the ConfigMap x and the Secret x.
func reader(kind, name, image string) string {
	return fmt.Sprintf(`{apiVersion: apps/v1, kind: %[1]s, metadata: {name: %[2]s, namespace: "@ns"}, spec: {selector: {matchLabels: {app: %[2]s}},
  template: {metadata: {labels: {app: %[2]s}}, spec: {containers: [{name: app, image: %[3]s, envFrom: [{configMapRef: {name: x}}, {secretRef: {name: x}}]}]}}}}`,
		kind, name, image)
}

func opaqueSecret(fields string) string {
	return `{apiVersion: v1, kind: Secret, metadata: {name: x, namespace: "@ns"}, ` + fields + `}`
}

// templates follows the pod template of a workload, whose every change replaces the pods.
type templates struct {
	w          *workspace
	name, last string
}

func follow(w *workspace, name string) *templates {
	followed := &templates{w: w, name: name}
	followed.changed()
	return followed
}

func (f *templates) changed() bool {
	before := f.last
	f.last = string(object.JSON(f.w.Require(f.name).Field("spec", "template")))
	return f.last != before
}

// converges applies, and checks that both the plan and the cluster agree on whether the workload restarts.
func (f *templates) converges(restarted bool) providertest.Result {
	f.w.T.Helper()
	result := f.w.Converges()
	same(f.w, "whether the plan names a restart", strings.Contains(result.Text(), restart), restarted)
	same(f.w, "whether the workload has restarted", f.changed(), restarted)
	return result
}

func TestAWorkloadRestartsForItsDataOnly(t *testing.T) {
	eachStorage(t, func(w *workspace, comment string) {
		settings, secret, image := configMap("x", "{key: one, gone: one}"), opaqueSecret("stringData: {password: hunter2}"), "app"
		config := func(arguments ...string) {
			w.Config(bundle(comment+documents(settings, secret, reader("Deployment", "web", image)), append(arguments, noWait)...))
		}
		config()
		w.Apply()
		web := follow(w, theWeb)
		config(restarts)
		web.converges(false).Has("Nothing is written")

		secret = opaqueSecret("data: {password: aHVudGVyMg==}")
		settings = strings.Replace(settings, "metadata: {", "metadata: {labels: {a: b}, ", 1)
		config(restarts)
		web.converges(false).Has("change ConfigMap")

		secret = opaqueSecret("stringData: {password: hunter3}")
		config(restarts)
		web.converges(true).Has("change Deployment @ns/web", "the new data of Secret @ns/x.")

		settings = configMap("x", "{key: one}")
		config(restarts)
		web.converges(true).Has("the new data of ConfigMap @ns/x.")

		w.Edit(theConfigMap, `{"data": {"key": "by hand"}}`)
		config(restarts, providertest.Bundle.Force)
		web.converges(true)
		w.Delete(theConfigMap)
		web.converges(true)

		stamp := w.Require(theWeb).String("spec", "template", "metadata", "annotations", object.RestartedAt)
		settings, image = configMap("x", "{key: two}"), "next"
		config(restarts)
		web.converges(true)
		same(w, "the stamp after an edit that replaces the pods by itself",
			w.Require(theWeb).String("spec", "template", "metadata", "annotations", object.RestartedAt), stamp)

		settings = configMap("x", "{key: three}")
		config(`field_manager = "another"`)
		web.converges(false)
	})
}

func TestIgnoredDataRestartsAWorkloadOnlyWhenItIsWritten(t *testing.T) {
	eachStorage(t, func(w *workspace, comment string) {
		config := func(settings, ignored string) {
			w.Config(bundle(comment+documents(settings, reader("Deployment", "web", "app")),
				restarts, noWait, providertest.Bundle.Force, "ignore_fields = ["+ignored+"]"))
		}
		config(configMap("x", "{key: one}"), `"data.key"`)
		w.Apply()
		web := follow(w, theWeb)
		w.Edit(theConfigMap, `{"data": {"key": "by hand"}}`)
		config(strings.Replace(configMap("x", "{key: one}"), "metadata: {", "metadata: {labels: {a: b}, ", 1), `"data.key"`)
		web.converges(false)
		w.Holds(theConfigMap, "data.key", "by hand")

		config(configMap("x", "{key: two}"), `"data.key"`)
		web.converges(true)
		w.Holds(theConfigMap, "data.key", "two")

		w.Edit(theConfigMap, `{"data": {"key": "by hand"}}`)
		config(configMap("x", "{key: two}"), "")
		web.converges(true)
		w.Holds(theConfigMap, "data.key", "two")
	})
}

func TestOnlyWorkloadsThatRollAreRestarted(t *testing.T) {
	w := providertest.New(t)
	const pod = `{spec: {restartPolicy: Never, containers: [{name: a, image: app, envFrom: [{configMapRef: {name: x}}]}]}}`
	config := func(value string) *workspace {
		return w.Config(bundle(documents(
			configMap("x", "{key: "+value+"}"), reader("StatefulSet", "store", "app"), reader("DaemonSet", "agent", "app"),
			providertest.Deployment("unrelated", "app"),
			`{apiVersion: batch/v1, kind: Job, metadata: {name: once, namespace: "@ns"}, spec: {template: `+pod+`}}`,
			`{apiVersion: batch/v1, kind: CronJob, metadata: {name: daily, namespace: "@ns"}, spec: {schedule: "@daily", jobTemplate: {spec: {template: `+pod+`}}}}`,
		), restarts, noWait))
	}
	config("one").Apply().Lacks(restart)
	store, agent := follow(w, "apps/v1 StatefulSet store"), follow(w, "apps/v1 DaemonSet agent")
	result := config("two").Converges().Has("change StatefulSet", "change DaemonSet").Lacks("Deployment", "Job")
	same(w, "the restarts in the saved plan", strings.Count(result.Planned(theBundle, "planned_changes"), restart), 2)
	same(w, "whether both have restarted", store.changed() && agent.changed(), true)
}

func TestAWorkloadOfAnEarlierWaveRestartsAfterItsData(t *testing.T) {
	w := providertest.New(t)
	config := func(value string) *workspace {
		settings := annotated("v1, kind: ConfigMap", "x", `argocd.argoproj.io/sync-wave: "1"`, "data: {key: "+value+"}")
		return w.Config(bundle(documents(settings, reader("Deployment", "web", "app")), restarts, honorArgo, byDefault))
	}
	proxy := w.Proxy()
	config("one").Apply()
	web := follow(w, theWeb)
	proxy.Inject(func(r *http.Request) testcluster.Fault {
		if r.Method == http.MethodPatch && strings.Contains(r.URL.Path, "/configmaps/") {
			return testcluster.Refuse(http.StatusForbidden, "")
		}
		return nil
	})
	config("two").Fails()
	same(w, "whether it has restarted before its data", web.changed(), false)
	proxy.Inject(nil)
	web.converges(true)
	live := w.Require(theWeb)
	same(w, "the generation that was awaited", live.Int("status", "observedGeneration"), live.Int("metadata", "generation"))
}

func TestARestartOutlastsAnApplyThatEndsEarly(t *testing.T) {
	config := func(w *workspace, value string) *workspace {
		return w.Config(bundle(documents(configMap("x", "{key: "+value+"}"), reader("StatefulSet", "store", "app")), restarts, noWait))
	}
	t.Run("killed after each write", func(t *testing.T) {
		w := providertest.New(t)
		proxy := w.Proxy()
		config(w, "first").Apply()
		store := follow(w, "apps/v1 StatefulSet store")
		for fatal := int32(1); ; fatal++ {
			var writes atomic.Int32
			kill := providertest.Kill{Lands: true, At: func(r *http.Request) bool { return r.Method == http.MethodPatch && writes.Add(1) == fatal }}
			if config(w, fmt.Sprint("v", fatal)).RunKilled(proxy, kill).Errors == "" {
				same(w, "whether the mark, the data, the workload and the restart were each fatal once", fatal > 4, true)
				return
			}
			store.converges(!store.changed())
		}
	})
	t.Run("refused", func(t *testing.T) {
		w := providertest.New(t)
		config(w, "first").Apply()
		store := follow(w, "apps/v1 StatefulSet store")
		w.Config(bundle(documents(configMap("x", "{key: second}"), exposed("bad", 0, 99999), reader("StatefulSet", "store", "app")), restarts, noWait)).Fails()
		w.Holds(theConfigMap, "data.key", "second")
		w.NoRefresh = true
		config(w, "second")
		store.converges(true).Has("the last apply ended before")
	})
}
