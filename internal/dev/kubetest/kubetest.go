// Package kubetest gives a test a namespace and a user of its own on a real control plane,
// and checks objects with client-go. It runs no Terraform.
package kubetest

import (
	"context"
	"fmt"
	"io"
	"log"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"k8s.io/client-go/rest"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/testcluster"
)

// lazyCluster is started by the first test that needs it.
type lazyCluster struct {
	once    sync.Once
	cluster *testcluster.Cluster
	err     error
}

var shared, second lazyCluster

func (c *lazyCluster) get(t testing.TB) *testcluster.Cluster {
	t.Helper()
	c.once.Do(func() { c.cluster, c.err = testcluster.Start(context.Background(), testcluster.Options{}) })
	return Must(c.cluster, c.err)(t)
}

func (c *lazyCluster) stop() {
	if c.cluster != nil {
		c.cluster.Stop()
	}
}

// Main runs a package's tests, and stops the clusters that they have shared.
func Main(m *testing.M) int {
	// The engine logs each request.
	log.SetOutput(io.Discard)
	defer shared.stop()
	defer second.stop()
	return m.Run()
}

// Shared returns the package's cluster.
func Shared(t testing.TB) *testcluster.Cluster {
	t.Helper()
	return shared.get(t)
}

// Second returns another cluster that the package's tests share.
func Second(t testing.TB) *testcluster.Cluster {
	t.Helper()
	return second.get(t)
}

// Must returns a function that ends the test on an error, and else returns the value beside it.
func Must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

// Scope is a test's namespace and user. In every text that it is given, @ns stands for
// that namespace, which is also fit to set cluster-wide names apart.
type Scope struct {
	T         *testing.T
	Cluster   *testcluster.Cluster
	User      testcluster.User
	Namespace string
	// Last is what Requests last returned.
	Last []testcluster.Request

	seen int
}

var scopes atomic.Int32

// New returns a scope on the shared cluster, and lets the test run beside others.
func New(t *testing.T) *Scope {
	t.Helper()
	t.Parallel()
	return On(t, Shared(t))
}

// On returns a scope on a cluster.
func On(t *testing.T, cluster *testcluster.Cluster) *Scope {
	t.Helper()
	s := &Scope{T: t, Cluster: cluster, User: cluster.NewAdmin(), Namespace: fmt.Sprintf("t%03dx", scopes.Add(1))}
	s.Put(`{apiVersion: v1, kind: Namespace, metadata: {name: "@ns"}}`)
	return s
}

// Twin returns a scope with the same namespace on another cluster.
func (s *Scope) Twin(cluster *testcluster.Cluster) *Scope {
	s.T.Helper()
	twin := &Scope{T: s.T, Cluster: cluster, User: cluster.NewAdmin(), Namespace: s.Namespace}
	twin.Put(`{apiVersion: v1, kind: Namespace, metadata: {name: "@ns"}}`)
	return twin
}

// Check ends the test on an error.
func (s *Scope) Check(err error) {
	s.T.Helper()
	if err != nil {
		s.T.Fatal(err)
	}
}

// Expand replaces @ns.
func (s *Scope) Expand(text string) string { return strings.ReplaceAll(text, "@ns", s.Namespace) }

// Become makes the code under test another user.
func (s *Scope) Become(user testcluster.User) {
	s.User = user
	s.seen = 0
}

// RESTConfig connects as the scope's user to an address: the cluster's own, or a proxy's.
func (s *Scope) RESTConfig(address string) *rest.Config {
	return &rest.Config{
		Host:            "https://" + address,
		BearerToken:     s.User.Token,
		TLSClientConfig: rest.TLSClientConfig{CAData: s.Cluster.Certificate},
	}
}

// NewProxy starts a fault-injecting proxy that lasts as long as the test.
func (s *Scope) NewProxy() *testcluster.Proxy {
	s.T.Helper()
	proxy := Must(s.Cluster.NewProxy())(s.T)
	s.T.Cleanup(proxy.Close)
	return proxy
}
