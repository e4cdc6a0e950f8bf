package kubectl_test

import (
	"cmp"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/kubetest"
	"github.com/kubemux/terraform-provider-kubemux/internal/dev/providertest"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

var stopCount = flag.Int("hooks.stops", 1, "at how many of its writes each kind of run is stopped, or 0 for each write in each way")

// steppedChart has a Job before and after each kind of run. The first of a destroy needs an object of the bundle.
func steppedChart(version string) string {
	const spent = ", helm.sh/hook-delete-policy: hook-succeeded"
	return bundle(documents(
		annotated("v1, kind: Namespace", `"@ns-own"`, "a: b", "spec: {}"),
		annotatedAccount("app", "a: b"),
		annotatedMap("x", "version: "+version),
		annotatedMap("only-"+version, "a: b"),
		annotatedAccount("hooks", `helm.sh/hook: "pre-install,pre-upgrade,post-delete", helm.sh/hook-weight: "-1"`+spent),
		jobAs("hooks", "pre-install", "helm.sh/hook: pre-install"+spent),
		jobAs("app", "post-install", "helm.sh/hook: post-install"),
		jobAs("hooks", "pre-upgrade", "helm.sh/hook: pre-upgrade"),
		jobAs("app", "post-upgrade", "helm.sh/hook: post-upgrade"+spent),
		jobAs("app", "pre-delete", "helm.sh/hook: pre-delete"+spent),
		jobAs("hooks", "post-delete", "helm.sh/hook: post-delete"+spent),
	), honorHelm, inOurs, soon)
}

// steppedApplication has no Namespace, so no object of it outlasts its last hook.
func steppedApplication(version string) string {
	const spent = ", " + argoPolicy + "HookSucceeded"
	return bundle(documents(
		annotatedAccount("app", argoWave+`"-1"`),
		annotatedMap("x", "version: "+version),
		annotatedMap("only-"+version, argoWave+`"2"`),
		annotatedAccount("hooks", argoHook+`"PreSync,PostDelete"`+spent),
		jobAs("hooks", "pre-sync", argoHook+"PreSync"+spent),
		jobAs("hooks", "sync", argoHook+"Sync, "+argoWave+`"1"`),
		jobAs("app", "post-sync", argoHook+"PostSync"+spent),
		jobAs("app", "pre-delete", argoHook+"PreDelete"+spent),
		jobAs("hooks", "post-delete", argoHook+"PostDelete"),
	), honorArgo, inOurs, soon)
}

// stoppedRun is a run that is stopped, and then made again.
type stoppedRun struct {
	name    string
	config  func(version string) string
	prepare func(w *workspace, config func(string) string)
	// version is empty for a destroy.
	version string
	// must happen in this order, over both runs. No other Job may be made.
	must string
}

func fresh(*workspace, func(string) string) {}

func installed(w *workspace, config func(string) string) { w.Config(config("first")).Apply() }

func emptied(w *workspace, config func(string) string) {
	installed(w, config)
	for _, name := range []string{theConfigMap, "v1 ConfigMap only-first", "v1 ServiceAccount app"} {
		w.Delete(name)
	}
}

var stoppedRuns = []stoppedRun{
	{"install", steppedChart, fresh, "first", "ran pre-install, wrote x first, ran post-install"},
	{"install after a loss", steppedChart, emptied, "first", "ran pre-install, wrote x first, ran post-install"},
	{"upgrade", steppedChart, installed, "second", "ran pre-upgrade, wrote x second, deleted only-first, ran post-upgrade"},
	{"destroy", steppedChart, installed, "", "ran pre-delete, deleted x, ran post-delete"},
	{"first sync", steppedApplication, fresh, "first", "ran pre-sync, wrote x first, ran sync, wrote only-first, ran post-sync"},
	{"install of an application after a loss", steppedApplication, emptied, "first", "ran pre-sync, wrote x first, ran sync, wrote only-first, ran post-sync"},
	{"later sync", steppedApplication, installed, "second", "ran pre-sync, wrote x second, ran sync, wrote only-second, deleted only-first, ran post-sync"},
	{"delete of an application", steppedApplication, installed, "", "ran pre-delete, deleted x, ran post-delete"},
}

// stop is one way to end a run at one of its writes.
type stop struct {
	write int64
	kill  providertest.Kill
}

func TestARunThatIsStoppedAtAnyWriteIsFinishedByTheNext(t *testing.T) {
	t.Parallel()
	for i, run := range stoppedRuns {
		t.Run(run.name, func(t *testing.T) {
			// The run that nothing stops tells how many writes there are.
			writes := run.check(providertest.New(t), stop{})
			var stops []stop
			for write := range writes {
				for _, kill := range []providertest.Kill{{}, {Lands: true}, {Lands: true, Gently: true}} {
					stops = append(stops, stop{write: write + 1, kill: kill})
				}
			}
			rand.New(rand.NewPCG(*hookSeed, uint64(i))).Shuffle(len(stops), func(a, b int) { stops[a], stops[b] = stops[b], stops[a] })
			for _, each := range stops[:min(len(stops), cmp.Or(*stopCount, len(stops)))] {
				t.Run(fmt.Sprintf("write %d lands %t gently %t", each.write, each.kill.Lands, each.kill.Gently), func(t *testing.T) {
					run.check(providertest.New(t), each)
				})
			}
		})
	}
}

// check returns how many writes the first run has come to.
func (r stoppedRun) check(w *workspace, at stop) int64 {
	r.prepare(w, r.config)
	w.Config()
	if r.version != "" {
		w.Config(r.config(r.version))
	}
	history := startHistory(w)
	var writes atomic.Int64
	at.kill.At = func(request *http.Request) bool { return isWrite(request) && writes.Add(1) == at.write }
	if first := w.RunKilled(w.Proxy(), at.kill); first.Errors != "" {
		same(w, "whether the run was stopped, and did not fail by itself: "+first.Errors, at.write > 0 && writes.Load() >= at.write, true)
	}
	w.Converges().Lacks("did not run again", "was not run", "was not applied")

	must := strings.Split(r.must, ", ")
	happened := history()
	rest := must
	for _, event := range happened {
		if len(rest) > 0 && event == rest[0] {
			rest = rest[1:]
		}
		// An install that is killed after its last hook has installed the release, though state lacks it.
		isUpgradeOfComplete := len(rest) == 0 && strings.HasSuffix(event, "-upgrade") && strings.HasPrefix(r.name, "install") && !at.kill.Gently
		if name, isJob := strings.CutPrefix(event, "made "); isJob && !slices.Contains(must, "ran "+name) && !isUpgradeOfComplete {
			w.T.Fatalf("the hook %s was started: %q", name, happened)
		}
	}
	if len(rest) > 0 {
		w.T.Fatalf("%q is missing, or out of order: %q", rest[0], happened)
	}
	w.Gone("v1 ServiceAccount hooks")
	for _, live := range slices.Concat(w.List("v1 ConfigMap"), w.List("v1 ServiceAccount"), []object.Object{w.Get("v1 Namespace @ns-own")}) {
		isLeft := live.String("metadata", "annotations", object.Progress) != "" || r.version == "" && live.String("metadata", "annotations", object.HeldBy) != ""
		same(w, "whether "+live.Ref().String()+" has a mark left", isLeft && !live.Terminating(), false)
	}
	return writes.Load()
}

// startHistory returns a function that tells what has happened to the Jobs and ConfigMaps since, in the order of etcd.
func startHistory(w *workspace) func() []string {
	start := w.Create("test", w.Object(providertest.ConfigMap("start", "{}"))).ResourceVersion()
	return func() []string {
		w.Put(documents(providertest.ConfigMap("end", "{}"), strings.Replace(annotatedJob("end", "a: b", "app"), "name: end", `name: end, namespace: "@ns"`, 1)))
		byVersion := map[int]string{}
		var versions []int
		for _, kind := range []string{"batch/v1 Job", "v1 ConfigMap"} {
			resource := kubetest.Must(w.Cluster.Client.Resource(w.Ref(kind + " end")))(w.T)
			stream := kubetest.Must(resource.Watch(w.T.Context(), metav1.ListOptions{ResourceVersion: start}))(w.T)
			for event := range stream.ResultChan() {
				item, isObject := event.Object.(*unstructured.Unstructured)
				same(w, fmt.Sprint("whether the watch works: ", event.Object), isObject, true)
				if item.GetName() == "end" {
					break
				}
				version := kubetest.Must(strconv.Atoi(item.GetResourceVersion()))(w.T)
				versions = append(versions, version)
				byVersion[version] = describeEvent(event.Type, item.Object)
			}
			stream.Stop()
		}
		slices.Sort(versions)
		var events []string
		for _, version := range versions {
			events = append(events, byVersion[version])
		}
		return slices.DeleteFunc(events, func(event string) bool { return event == "" })
	}
}

func describeEvent(kind watch.EventType, o object.Object) string {
	name := o.Ref().Name
	isComplete := slices.ContainsFunc(o.Maps("status", "conditions"), func(c object.Object) bool { return c.String("type") == "Complete" })
	switch {
	case kind == watch.Deleted:
		return "deleted " + name
	case o.Ref().Kind == "ConfigMap":
		return strings.TrimSpace("wrote " + name + " " + o.String("metadata", "annotations", "version"))
	case kind == watch.Added:
		return "made " + name
	case isComplete:
		return "ran " + name
	}
	return ""
}
