package providertest

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"sync/atomic"
	"time"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/testcluster"
)

// RunInOrder is Run with one of the orders that Terraform may choose for resources that do not depend on
// each other. Each starts when the one before it has ended, even in failure. All must be in the plan.
func (w *Workspace) RunInOrder(addresses ...string) Result {
	w.T.Helper()
	w.order = addresses
	defer func() { w.order = nil }()
	return w.Run()
}

// RunOverlapping is Run in which one resource starts first. The others start at its first request that a function
// picks, and that request is held up for long enough to let them overtake it.
func (w *Workspace) RunOverlapping(proxy *testcluster.Proxy, first string, at func(*http.Request) bool) Result {
	w.T.Helper()
	begun := make(chan struct{})
	var isBegun atomic.Bool
	proxy.Inject(func(r *http.Request) testcluster.Fault {
		if at(r) && !isBegun.Swap(true) {
			close(begun)
			time.Sleep(time.Second)
		}
		return nil
	})
	w.beforeChange = func(address string) {
		if address != first {
			<-begun
		}
	}
	defer func() {
		w.beforeChange = nil
		proxy.Inject(nil)
	}()
	return w.Run()
}

// RunSaved is Run with a saved plan, and something that happens before that is applied.
func (w *Workspace) RunSaved(meanwhile func()) Result {
	w.T.Helper()
	w.afterPlan = meanwhile
	defer func() { w.afterPlan = nil }()
	return w.Run()
}

// RunReplacing is Run with -replace.
func (w *Workspace) RunReplacing(addresses ...string) Result {
	w.T.Helper()
	w.replace = addresses
	defer func() { w.replace = nil }()
	return w.Run()
}

// ahead names the steps that RunInOrder puts before a resource's.
func (w *Workspace) ahead(address string) []string {
	return w.order[:max(slices.Index(w.order, address), 0)]
}

// Kill says when a provider dies.
type Kill struct {
	// At picks the last request of the apply. It may be called from several goroutines.
	At func(*http.Request) bool
	// Lands lets that request take effect.
	Lands bool
	// Gently interrupts the provider as Ctrl-C does. It then still answers, and Terraform stores that.
	Gently bool
}

// RunKilled is Run with a provider that dies during the apply. The proxy is the one that Proxy returned.
// The result has no errors if the apply succeeded before it came to the fatal request.
func (w *Workspace) RunKilled(proxy *testcluster.Proxy, kill Kill) Result {
	w.T.Helper()
	w.beforeApply = func(p *process) { proxy.Inject(p.diesAt(kill)) }
	defer func() {
		w.beforeApply = nil
		proxy.Inject(nil)
	}()
	return w.Run()
}

// diesAt cuts the provider off from the cluster. It still runs in this process, so its requests are
// refused in a way that it does not retry.
func (p *process) diesAt(kill Kill) func(*http.Request) testcluster.Fault {
	refuse := testcluster.Refuse(http.StatusForbidden, "")
	last := func(reply http.ResponseWriter, r *http.Request, next http.Handler) {
		if kill.Lands {
			next.ServeHTTP(httptest.NewRecorder(), r)
		}
		refuse(reply, r, next)
	}
	return func(r *http.Request) testcluster.Fault {
		if p.killed.Load() {
			return refuse
		}
		if p.ctx.Err() != nil || !kill.At(r) {
			return nil
		}
		if kill.Gently {
			return func(_ http.ResponseWriter, r *http.Request, next http.Handler) {
				if kill.Lands {
					next.ServeHTTP(httptest.NewRecorder(), r)
				}
				p.stop()
				testcluster.Stall(nil, r, next)
			}
		}
		p.killed.Store(true)
		return last
	}
}

// isDead reports whether the provider has been killed, which fails the resource as it does in Terraform.
func (p *process) isDead(address string) bool {
	dead := p.killed.Load()
	if dead {
		p.fail(address, "Plugin did not respond", "the provider was killed")
	}
	return dead
}

// loseAnswer does what Terraform does when the provider dies during a change. It stores nothing for a
// create, keeps the old state without its private state for an update, and keeps both for a delete.
func (p *process) loseAnswer(address string, action Action, current state) {
	p.fail(address, "Plugin did not respond", "the provider was killed")
	if action != Update {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	stored := current.get(address)
	stored.private = nil
	current.set(address, stored)
}
