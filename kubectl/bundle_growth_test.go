package kubectl_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/providertest"
	"github.com/kubemux/terraform-provider-kubemux/internal/dev/testcluster"
)

func configMaps(count int) string {
	var all []string
	for i := range count {
		all = append(all, configMap(fmt.Sprint("c", i), "{key: ours}"))
	}
	return documents(all...)
}

func TestABundleCreatesAnObjectWithOneRequest(t *testing.T) {
	w := providertest.New(t)
	w.Config(bundle(configMaps(40))).Apply()
	// A list for each of the two plans, one request for the cluster's identity, and two to remove kubemux.io/creating.
	same(w, "the number of requests", len(w.Requests()), 40+5)
	w.Holds("v1 ConfigMap c39", "data.key", "ours")
	w.Settles()
}

func TestAnObjectThatAppearsAfterTheListIsAdoptedAndNotOverwrittenUnread(t *testing.T) {
	for name, data := range map[string]string{"same value": "{key: ours, extra: theirs}", "other value": "{key: theirs, extra: theirs}"} {
		t.Run(name, func(t *testing.T) {
			w := providertest.New(t)
			late := w.Object(configMap("c1", data))
			var once sync.Once
			w.Proxy().Inject(func(r *http.Request) testcluster.Fault {
				if r.Method == http.MethodPatch && strings.HasSuffix(r.URL.Path, "/c1") {
					once.Do(func() { w.Create("kubectl-create", late) })
				}
				return nil
			})
			w.Config(bundle(configMaps(5))).Apply()
			w.Holds("v1 ConfigMap c1", "data.key", "ours", "data.extra", "theirs")
			adopter := w.Require("v1 ConfigMap c1").String("metadata", "annotations", "kubemux.io/adopted-by")
			same(w, "the adopter", adopter, w.Attribute(theBundle, "id"))
		})
	}
}

func TestACreateAfterAListSurvivesALostReply(t *testing.T) {
	w := providertest.New(t)
	var once sync.Once
	w.Proxy().Inject(func(r *http.Request) (fault testcluster.Fault) {
		if r.Method == http.MethodPatch && strings.HasSuffix(r.URL.Path, "/c1") {
			once.Do(func() { fault = testcluster.LoseReply })
		}
		return fault
	})
	w.Config(bundle(configMaps(5))).Apply()
	w.Settles()
	w.Destroy()
	w.Gone("v1 ConfigMap c1")
}
