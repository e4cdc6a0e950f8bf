package migration_test

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/kubetest"
	"github.com/kubemux/terraform-provider-kubemux/internal/dev/testcluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/cluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/engine"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/migration"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

func TestMain(m *testing.M) { os.Exit(kubetest.Main(m)) }

const (
	theCRD = "apiextensions.k8s.io/v1 CustomResourceDefinition parts.@ns.example.com"
	sized  = "size: {type: integer}"
)

func definition(versions ...string) string {
	return `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: "parts.@ns.example.com"},
  spec: {group: "@ns.example.com", scope: Namespaced, names: {kind: Part, plural: parts}, versions: [` + strings.Join(versions, ", ") + `]}}`
}

func version(name string, storage bool, properties string) string {
	return fmt.Sprintf(`{name: %s, served: true, storage: %t, schema: {openAPIV3Schema: {type: object, properties: {%s}}}}`, name, storage, properties)
}

func part(version, name, fields string) string {
	return `{apiVersion: "@ns.example.com/` + version + `", kind: Part, metadata: {name: ` + name + `, namespace: "@ns"}, ` + fields + `}`
}

// fixture has objects that are stored as v1, under a CRD whose storage version has since become v2.
type fixture struct {
	*kubetest.Scope
	proxy  *testcluster.Proxy
	engine *engine.Engine
}

func setUp(t *testing.T, objects int) *fixture {
	t.Helper()
	f := &fixture{Scope: kubetest.New(t)}
	f.proxy = f.NewProxy()
	f.engine = engine.New(kubetest.Must(cluster.New(f.RESTConfig(f.proxy.Address), time.Second))(t), &engine.Ledger{}, nil)
	f.Put(definition(version("v1", true, sized)))
	var creating sync.WaitGroup
	for i := range objects {
		body := f.Object(part("v1", fmt.Sprint("p", i), "size: 1"))
		creating.Go(func() {
			if _, err := f.Cluster.Client.Apply(t.Context(), "someone", body); err != nil {
				t.Error(err)
			}
		})
	}
	creating.Wait()
	f.Put(definition(version("v1", false, sized), version("v2", true, sized)))
	return f
}

func (f *fixture) migration() *migration.Migration {
	f.T.Helper()
	return kubetest.Must(migration.Between(f.Require(theCRD), f.Object(definition(version("v2", true, sized)))))(f.T)
}

func (f *fixture) run(ctx context.Context) error { return f.migration().Run(ctx, f.engine, 0) }

func (f *fixture) inEtcd() map[string]int {
	f.T.Helper()
	return kubetest.Must(f.Cluster.StoredVersions(f.T.Context(), f.Expand("@ns.example.com"), "parts"))(f.T)
}

// migrated checks etcd and the status.
func (f *fixture) migrated(objects int) {
	f.T.Helper()
	if stored := f.inEtcd(); len(stored) != 1 || stored["v2"] != objects {
		f.T.Fatalf("etcd holds %v, not %d objects as v2", stored, objects)
	}
	f.Holds(theCRD, "status.storedVersions", `["v2"]`)
}

// refused checks an error, and that the status still lists the old version.
func (f *fixture) refused(err error, wanted string) {
	f.T.Helper()
	if err == nil || !strings.Contains(err.Error(), f.Expand(wanted)) {
		f.T.Fatalf("got %v, which does not say %q", err, wanted)
	}
	f.Holds(theCRD, "status.storedVersions", `["v1","v2"]`)
}

// before runs something once, just before the first request that fits.
func (f *fixture) before(fits func(*http.Request) bool, meanwhile func(context.Context) error) {
	var once sync.Once
	f.proxy.Inject(func(r *http.Request) testcluster.Fault {
		if fits(r) {
			once.Do(func() {
				if err := meanwhile(f.T.Context()); err != nil {
					f.T.Error(err)
				}
			})
		}
		return nil
	})
}

func isPatch(r *http.Request) bool { return r.Method == http.MethodPatch }

func TestObjectsAreStoredAnewPastAnExpiredToken(t *testing.T) {
	const objects = 260
	f := setUp(t, objects)
	var expired atomic.Bool
	f.proxy.Inject(func(r *http.Request) testcluster.Fault {
		token := r.URL.Query().Get("continue")
		if again, renewed := strings.CutPrefix(token, "renewed-"); renewed {
			query := r.URL.Query()
			query.Set("continue", again)
			r.URL.RawQuery = query.Encode()
		}
		if token == "" || expired.Swap(true) {
			return nil
		}
		return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
			w.WriteHeader(http.StatusGone)
			_, _ = fmt.Fprintf(w, `{"kind": "Status", "reason": "Expired", "metadata": {"continue": "renewed-%s"}}`, token)
		}
	})
	f.Check(f.run(t.Context()))
	f.migrated(objects)
	requests := f.Requests()
	for _, request := range requests {
		if request.Verb == "list" && !strings.Contains(request.URI, "limit=250") {
			t.Errorf("%s is not paged", request)
		}
	}
	if !expired.Load() || len(requests) > 4*objects+30 {
		t.Errorf("there were %d requests, and the token has expired: %t", len(requests), expired.Load())
	}
}

func TestObjectsMayChangeMeanwhileAndKeepTheirOwners(t *testing.T) {
	f := setUp(t, 3)
	f.before(isPatch, func(ctx context.Context) error {
		_, err := f.Cluster.Client.Patch(ctx, "editor", f.Ref("@ns.example.com/v1 Part p1"), types.MergePatchType, []byte(`{"size": 2}`))
		if err != nil {
			return err
		}
		return f.Cluster.Client.Delete(ctx, f.Ref("@ns.example.com/v1 Part p2"))
	})
	f.Check(f.run(t.Context()))
	f.migrated(2)
	f.Holds("@ns.example.com/v2 Part p0", "size", "1", "metadata.generation", "1", "metadata.managedFields[0].manager", "someone", "metadata.managedFields[1]", "null")
	f.Holds("@ns.example.com/v2 Part p1", "size", "2", "metadata.managedFields[0].manager", "editor", "metadata.managedFields[0].apiVersion", f.Expand("@ns.example.com/v2"))

	f.Put(definition(version("v2", true, sized)))
	f.Check(testcluster.Eventually(t.Context(), func(ctx context.Context) (bool, error) {
		old, _ := f.Cluster.Client.Get(ctx, f.Ref("@ns.example.com/v1 Part p0")) // An error says that v1 is gone too.
		return old == nil, nil
	}))
	// The apply removes what its manager owns.
	f.Put(part("v2", "p0", ""))
	f.Holds("@ns.example.com/v2 Part p0", "size", "null")
}

// Each run goes one request further, and then loses its connection.
func TestTheStatusIsTrimmedOnlyWhenAllIsStored(t *testing.T) {
	f := setUp(t, 2)
	for allowed := int64(0); f.migration() != nil; allowed++ {
		ctx, stop := context.WithCancel(t.Context())
		var seen atomic.Int64
		f.proxy.Inject(func(*http.Request) testcluster.Fault {
			if seen.Add(1) <= allowed {
				return nil
			}
			stop()
			return testcluster.Reset
		})
		err := f.run(ctx)
		stop()
		if err != nil && seen.Load() <= allowed {
			t.Fatal(err)
		}
	}
	f.migrated(2)
}

func TestAWriteThatAnOutdatedServerHasNotStoredIsMadeAgain(t *testing.T) {
	f := setUp(t, 1)
	unchanged := object.JSON(f.Require("@ns.example.com/v2 Part p0"))
	var answered atomic.Bool
	f.proxy.Inject(func(r *http.Request) testcluster.Fault {
		if !isPatch(r) || r.URL.Query().Has("dryRun") || answered.Swap(true) {
			return nil
		}
		return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) { _, _ = w.Write(unchanged) }
	})
	f.Check(f.run(t.Context()))
	f.migrated(1)
}

func TestNothingIsWrittenUntilDiscoveryShowsTheStorageVersion(t *testing.T) {
	f := setUp(t, 1)
	var asked atomic.Int64
	f.proxy.Inject(func(r *http.Request) testcluster.Fault {
		if isPatch(r) && asked.Load() <= 3 {
			t.Error("an object was written too early")
		}
		if !strings.HasSuffix(r.URL.Path, "/v2") || asked.Add(1) > 3 {
			return nil
		}
		return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
			_, _ = fmt.Fprint(w, `{"kind": "APIResourceList", "resources": [{"name": "parts", "storageVersionHash": "outdated"}]}`)
		}
	})
	f.Check(f.run(t.Context()))
	f.migrated(1)
}

func TestACRDThatChangesMeanwhileKeepsItsStatus(t *testing.T) {
	f := setUp(t, 1)
	back := f.Object(definition(version("v1", true, sized), version("v2", false, sized)))
	f.before(isPatch, func(ctx context.Context) error {
		_, err := f.Cluster.Client.Apply(ctx, "someone", back)
		return err
	})
	f.refused(f.run(t.Context()), "it was changed during the migration")
}

func TestAnObjectThatCannotBeWrittenKeepsTheStatus(t *testing.T) {
	f := setUp(t, 3)
	f.proxy.Inject(func(r *http.Request) testcluster.Fault {
		if strings.HasSuffix(r.URL.Path, "/p1") {
			return testcluster.Refuse(http.StatusForbidden, "")
		}
		return nil
	})
	f.refused(f.run(t.Context()), "Part @ns/p1: storing it as v2")
}

func TestAWriteThatAdmissionWouldAlterIsNotMade(t *testing.T) {
	f := setUp(t, 1)
	altered := f.Require("@ns.example.com/v2 Part p0")
	altered["size"] = int64(2)
	f.proxy.Inject(func(r *http.Request) testcluster.Fault {
		if !r.URL.Query().Has("dryRun") {
			return nil
		}
		return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) { _, _ = w.Write(object.JSON(altered)) }
	})
	f.refused(f.run(t.Context()), "writing Part @ns/p0 again would change size")
	f.WroteNothing()
}

func TestAVersionThatIsNotServedIsJudgedByItsSchema(t *testing.T) {
	f := setUp(t, 1)
	check := func(properties string) error {
		unserved := strings.Replace(version("v1", false, properties), "served: true", "served: false", 1)
		f.Put(definition(unserved, version("v2", true, sized)))
		return f.migration().Check(t.Context(), f.engine.Cluster())
	}
	f.Check(check(sized))
	f.refused(check(sized+", weight: {type: integer}"), "may have weight, which v2 lacks")
	f.Delete("@ns.example.com/v2 Part p0")
	f.Check(check(sized + ", weight: {type: integer}"))
}
