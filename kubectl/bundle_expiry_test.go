package kubectl_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/providertest"
	"github.com/kubemux/terraform-provider-kubemux/internal/dev/testcluster"
)

func TestAJobThatExpiresWhileItIsReplacedIsMadeAnew(t *testing.T) {
	const job = "batch/v1 Job migrate"
	config := func(image string) string {
		return bundle(strings.Replace(annotatedJob("migrate", "a: b", image), "backoffLimit", "ttlSecondsAfterFinished: 600, backoffLimit", 1), inOurs)
	}
	t.Parallel()
	// The plan sends two dry runs of the edit, and so does the plan within the apply. A fifth comes before the delete.
	for question := range int64(5) {
		t.Run(fmt.Sprint("at question ", question+1), func(t *testing.T) {
			w := providertest.New(t)
			w.Config(config("first")).Apply()
			var asked atomic.Int64
			w.Proxy().Inject(func(r *http.Request) testcluster.Fault {
				if r.Method == http.MethodPatch && r.URL.Query().Has("dryRun") && asked.Add(1) == question+1 {
					w.Delete(job)
				}
				return nil
			})
			w.Config(config("second")).Converges().Has("replace Job @ns/migrate")
			w.Holds(job, "spec.template.spec.containers[0].image", "second")
			same(w, "whether the Job was deleted on the way", asked.Load() > question, true)
		})
	}
}
