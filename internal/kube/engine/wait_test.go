package engine_test

import (
	"context"
	"errors"
	"net/http"
	"testing"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/kubetest"
	"github.com/kubemux/terraform-provider-kubemux/internal/dev/testcluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/ready"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/wait"
)

func saysDone(live object.Object) ready.Status {
	switch state := live.String("data", "state"); state {
	case "done":
		return ready.Done()
	case "broken":
		return ready.Failed("it broke")
	default:
		return ready.Waiting("it is %s", state)
	}
}

func wantEnding(t *testing.T, err error, want wait.Ending) {
	t.Helper()
	failure, ok := errors.AsType[*wait.Error](err)
	if !ok || failure.Ending != want {
		t.Fatalf("got %v, not the ending %d", err, want)
	}
}

func TestWaitReadsUntilTheCheckPasses(t *testing.T) {
	f := setUp(t)
	live := f.Create("someone", f.configMap("state: starting"))
	f.onNth(2, http.MethodGet, f.patchFirst(`{"data":{"state":"done"}}`))
	live = kubetest.Must(wait.On(f.engine).For(t.Context(), live, saysDone))(t)
	f.wantVerbs("get", "watch", "get")
	// The last reading is returned, and an object that is ready costs no request.
	kubetest.Must(wait.On(f.engine).For(t.Context(), live, saysDone))(t)
	f.wantVerbs()
}

func TestWaitSaysHowItEnded(t *testing.T) {
	f := setUp(t)
	live := f.Create("someone", f.configMap("state: starting"))

	interrupted, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := wait.On(f.engine).For(interrupted, live, saysDone)
	wantEnding(t, err, wait.Interrupted)
	f.wantVerbs()

	expired, cancel := context.WithTimeout(t.Context(), 0)
	defer cancel()
	_, err = wait.On(f.engine).For(expired, live, saysDone)
	wantEnding(t, err, wait.TimedOut)
	wantMessage(t, err, "it is starting")

	f.Edit(subject, `{"data":{"state":"broken"}}`)
	_, err = wait.On(f.engine).For(t.Context(), live, saysDone)
	wantEnding(t, err, wait.Hopeless)

	f.Delete(subject)
	last, err := wait.On(f.engine).For(t.Context(), live, saysDone)
	wantEnding(t, err, wait.Deleted)
	if last.UID() != live.UID() {
		t.Fatalf("the last reading is %v", last)
	}
}

func TestWaitReportsARefusedRead(t *testing.T) {
	f := setUp(t)
	live := f.Create("someone", f.configMap("state: starting"))
	f.onNth(1, http.MethodGet, testcluster.Refuse(http.StatusForbidden, ""))
	_, err := wait.On(f.engine).For(t.Context(), live, saysDone)
	wantMessage(t, err, "403")
}

func TestATimeoutNamesThePodAndTheEventBehindIt(t *testing.T) {
	f := setUp(t)
	live := f.Create("someone", f.deployment("{name: web, image: web}"))
	f.Create("someone", f.body("v1 ServiceAccount", ""))
	f.Create("someone", f.body("v1 Pod", "metadata: {labels: {app: web}}, spec: {serviceAccountName: a, containers: [{name: web, image: missing}]}"))
	f.Await("v1 Pod a", func(pod object.Object) bool { return pod.List("status", "containerStatuses") != nil })
	f.Create("someone", f.body("v1 Event", `type: Warning, reason: Full, message: No room., involvedObject: {namespace: "@ns", uid: `+live.UID()+"}"))
	expired, cancel := context.WithTimeout(t.Context(), 0)
	defer cancel()
	_, err := wait.On(f.engine).For(expired, live, saysDone)
	wantMessage(t, err, `Pod a cannot pull "missing"`)
	wantMessage(t, err, "Event Full: No room")
}

func TestWaitForWaitsForAnObjectToAppear(t *testing.T) {
	f := setUp(t)
	f.onNth(3, http.MethodGet, f.createFirst(f.configMap("state: done"), nil))
	live := kubetest.Must(wait.On(f.engine).ForName(t.Context(), f.Ref(subject), saysDone))(t)
	if live.UID() != f.UID(subject) {
		t.Fatalf("got %v", live)
	}
}
