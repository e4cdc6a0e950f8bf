package providertest

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/kubetest"
	"github.com/kubemux/terraform-provider-kubemux/internal/dev/testcluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/chart"
)

// Main runs a package's tests. The provider retries faults for retryTimeout, which is a second or more.
func Main(m *testing.M, retryTimeout time.Duration) int {
	chart.RunIfWorker()
	err := setEnvironment(retryTimeout)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	// These tests mostly wait for the cluster. A -parallel flag is parsed later, and so still wins.
	err = flag.Set("test.parallel", strconv.Itoa(max(runtime.GOMAXPROCS(0), 4)))
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	return kubetest.Main(m)
}

var ownVariables = []string{"KUBECONFIG", "HELM_NAMESPACE", "KUBEMUX_STATE_STORAGE", "KUBEMUX_ALLOW_DELETE", "KUBEMUX_ACCEPT_CLUSTER", "KUBEMUX_FORGET_UNREACHABLE", "KUBEMUX_SKIP_DELETE_HOOKS"}

// setEnvironment also drops the variables that could point the provider at a developer's own cluster.
func setEnvironment(retryTimeout time.Duration) error {
	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		readByProvider := strings.HasPrefix(name, "KUBE_") || strings.HasPrefix(name, "KUBECTL_") ||
			slices.Contains(ownVariables, name)
		if !readByProvider {
			continue
		}
		err := os.Unsetenv(name)
		if err != nil {
			return err
		}
	}
	return os.Setenv("KUBEMUX_RETRY_TIMEOUT", retryTimeout.String())
}

// Workspace is a configuration and its state, with a namespace and a user on the cluster.
type Workspace struct {
	*kubetest.Scope
	// Provider is a provider block that each later call of Config includes.
	// Unless the block names a host or a kubeconfig, the provider connects as the scope's user.
	Provider string
	// NoRefresh plans as -refresh=false does.
	NoRefresh bool

	address    string
	kubeconfig string
	config     configuration
	// applied says that the configuration has been applied, so that unknown(x) is known.
	applied bool
	state   state
	// order lists resources that an apply takes one at a time.
	order []string
	// replace lists the resources that a plan is told to replace.
	replace []string
	// beforeChange, if set, is called before a resource is deleted or written.
	beforeChange func(address string)
	// afterPlan runs between a plan and its apply.
	afterPlan func()
	// beforeApply is given the provider that is about to carry out a plan.
	beforeApply func(*process)
}

// New returns a workspace on the shared cluster, and lets the test run beside others.
func New(t *testing.T) *Workspace {
	t.Helper()
	return In(kubetest.New(t))
}

// In returns an empty workspace in a scope. In(w.Scope) is a second one beside w.
func In(scope *kubetest.Scope) *Workspace {
	return &Workspace{
		Scope:      scope,
		address:    scope.Cluster.Address,
		kubeconfig: filepath.Join(scope.T.TempDir(), "kubeconfig"),
		state:      state{},
	}
}

// Config sets the configuration.
func (w *Workspace) Config(parts ...string) *Workspace {
	w.T.Helper()
	text := w.Provider + "\n" + strings.Join(parts, "\n") + "\n"
	w.config = kubetest.Must(parse(w.Expand(text)))(w.T)
	w.applied = false
	return w
}

// Through sends the provider's requests to another address.
func (w *Workspace) Through(address string) { w.address = address }

// Connect points the provider, and the test's own checks, at the cluster of another scope.
func (w *Workspace) Connect(scope *kubetest.Scope) {
	w.Scope = scope
	w.address = scope.Cluster.Address
}

// Proxy puts a fault-injecting proxy before the cluster.
func (w *Workspace) Proxy() *testcluster.Proxy {
	w.T.Helper()
	proxy := w.NewProxy()
	w.Through(proxy.Address)
	return proxy
}

// TryPlan refreshes and plans, and leaves the state as it is. The result holds any error.
func (w *Workspace) TryPlan() Result {
	w.T.Helper()
	result := w.newResult()
	w.plan(&result, w.config)
	return result
}

// Plan is TryPlan for a plan that must succeed.
func (w *Workspace) Plan() Result {
	w.T.Helper()
	return w.TryPlan().Succeeded()
}

// Run plans and applies. The result holds any error.
func (w *Workspace) Run() Result {
	w.T.Helper()
	result := w.planAndApply(w.config)
	w.applied = w.applied || result.Errors == ""
	return result
}

func (w *Workspace) planAndApply(config configuration) Result {
	w.T.Helper()
	result := w.newResult()
	refreshed := w.plan(&result, config)
	if result.Errors != "" {
		return result
	}
	w.state = refreshed
	if w.afterPlan != nil {
		w.afterPlan()
	}
	w.apply(&result, config)
	return result
}

// Apply plans and applies, and must succeed.
func (w *Workspace) Apply() Result {
	w.T.Helper()
	return w.Run().Succeeded()
}

// TryApply plans and applies, and returns the errors, or "".
func (w *Workspace) TryApply() string {
	w.T.Helper()
	return w.Run().Errors
}

// Fails plans and applies. One of the two must fail, and not by a breach of the protocol.
func (w *Workspace) Fails() Result {
	w.T.Helper()
	return w.Run().Failed()
}

// Settles checks that the plan is empty, and that making it writes nothing.
func (w *Workspace) Settles() Result {
	w.T.Helper()
	w.Requests()
	result := w.Plan().Does(Actions{})
	w.WroteNothing()
	return result
}

// Converges applies, and checks that the next plan is empty.
func (w *Workspace) Converges() Result {
	w.T.Helper()
	result := w.Apply()
	w.Settles()
	return result
}

// TryDestroy destroys all that is in state. The result holds any error.
func (w *Workspace) TryDestroy() Result {
	w.T.Helper()
	return w.planAndApply(configuration{provider: w.config.provider})
}

// Destroy is TryDestroy for a destroy that must succeed.
func (w *Workspace) Destroy() Result {
	w.T.Helper()
	return w.TryDestroy().Succeeded()
}

// Refresh brings the state up to date, as apply -refresh-only does.
func (w *Workspace) Refresh() Result {
	w.T.Helper()
	result := w.newResult()
	p := w.start(&result, w.config, true)
	defer p.stop()
	result.Succeeded()
	for address, stored := range w.state {
		w.state.set(address, p.refresh(address, stored))
	}
	return result.Succeeded()
}
