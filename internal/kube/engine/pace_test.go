package engine_test

import (
	"context"
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/kubetest"
	"github.com/kubemux/terraform-provider-kubemux/internal/dev/testcluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/ready"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/wait"
)

const finish = `{"data":{"state":"done"}}`

func (f *fixture) countVerbs() map[string]int {
	counts := map[string]int{}
	for _, request := range f.Requests() {
		counts[request.Verb]++
	}
	return counts
}

func TestWaitsShareOneWatchThatEndsWithTheLast(t *testing.T) {
	const waiters = 8
	f := setUp(t)
	watchEnded := make(chan struct{}, waiters)
	f.proxy.Inject(func(r *http.Request) testcluster.Fault {
		if r.URL.Query().Has("watch") {
			context.AfterFunc(r.Context(), func() { watchEnded <- struct{}{} })
		}
		return nil
	})
	var objects []object.Object
	for i := range waiters {
		body := f.configMap("state: starting")
		body.Set(fmt.Sprint("a", i), "metadata", "name")
		objects = append(objects, f.Create("someone", body))
	}
	var reread, ended sync.WaitGroup
	for _, live := range objects {
		reread.Add(1)
		checks := 0
		ended.Go(func() {
			_, err := wait.On(f.engine).For(t.Context(), live, func(current object.Object) ready.Status {
				checks++
				if checks == 2 {
					reread.Done()
				}
				return saysDone(current)
			})
			if err != nil {
				t.Error(err)
			}
		})
	}
	reread.Wait()
	// Polling would read each object five more times meanwhile.
	time.Sleep(600 * time.Millisecond)
	for _, live := range objects {
		f.Edit("v1 ConfigMap "+live.Ref().Name, finish)
	}
	ended.Wait()
	// On a slow machine, each may also have been read once for safety.
	if counts := f.countVerbs(); counts["watch"] != 1 || counts["get"] > 3*waiters || counts["list"] > 0 {
		t.Errorf("the requests were %v", counts)
	}
	select {
	case <-watchEnded:
	case <-time.After(10 * time.Second):
		t.Error("the watch outlived its waiters")
	}
}

func TestAWaitOutlastsAnyFaultOfItsWatch(t *testing.T) {
	t.Parallel()
	for name, fault := range map[string]testcluster.Fault{
		"forbidden":   testcluster.Refuse(http.StatusForbidden, ""),
		"unavailable": testcluster.Refuse(http.StatusServiceUnavailable, ""),
		"expired":     testcluster.Refuse(http.StatusGone, ""),
		"reset":       testcluster.Reset,
		"empty":       func(http.ResponseWriter, *http.Request, http.Handler) {},
		"silent":      testcluster.Stall,
	} {
		t.Run(name, func(t *testing.T) {
			f := setUp(t)
			live := f.Create("someone", f.configMap("state: starting"))
			var watched atomic.Bool
			f.proxy.Inject(func(r *http.Request) testcluster.Fault {
				if r.URL.Query().Has("watch") {
					watched.Store(true)
					return fault
				}
				if watched.Load() {
					return f.patchFirst(finish)
				}
				return nil
			})
			ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
			defer cancel()
			kubetest.Must(wait.On(f.engine).For(ctx, live, saysDone))(t)
		})
	}
}
