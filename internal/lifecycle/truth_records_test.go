package lifecycle_test

import (
	"slices"
	"testing"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/kubetest"
	"github.com/kubemux/terraform-provider-kubemux/internal/dev/providertest"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/fields"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// unverifiedFields are all that the record of an applied object held before writes were verified.
var unverifiedFields = []string{"uid", "live_uid", "namespaced", "held", "rules", "id", "digest", "large", "method"}

// unverify rewrites the record of x as a release that did not verify its writes would have left it,
// had its last apply resulted in the live object: every difference is the server's doing.
func unverify(w *workspace, f family, body string) {
	desired := w.Object(body)
	live := kubetest.Must(w.Cluster.Client.Get(w.T.Context(), desired.Ref()))(w.T)
	private := kubetest.Must(object.FromJSON(w.Private(f.Address("x"))))(w.T)
	record := private.Map("kubemux", "record")
	members := record.Map("members")
	for key := range members {
		record = members.Map(key)
	}
	same(w, "the UID on record", record.String("uid"), live.UID())
	for name := range record {
		if !slices.Contains(unverifiedFields, name) {
			delete(record, name)
		}
	}
	record["rules"] = "those of an earlier release"
	record["seen"] = live.ResourceVersion()
	record["content"] = fields.Digest(live.UID(), live.Content())
	values := fields.Where(fields.Pair(nil, desired.Sendable(), live, fields.Rules{}).Drift(), func(change fields.Change) bool { return !change.IsAddition() })
	record["rewrites"] = fields.Accepted{}.With(live.UID(), values).Rewrites
	w.SetPrivate(f.Address("x"), object.JSON(private))
}

func TestAnUnverifiedRecordShowsAPersonsListItem(t *testing.T) {
	providertest.Each(t, families, func(w *workspace, f family) {
		body := appWithEnv("one", envA).String()
		configure(w, f, body).Apply()
		w.EditAs("kubectl-set", theDeployment, addEnvB)
		unverify(w, f, body)
		w.Converges().Does(updates(f))
		w.Holds(theDeployment, theEnv, listOf(envA))
	})
}

func TestAnUnverifiedRecordOfAWebhooksWorkPlansEmpty(t *testing.T) {
	providertest.Each(t, families, func(w *workspace, f family) {
		injectSidecars(w)
		body := appWithEnv("one", envA).String()
		configure(w, f, body).Apply()
		unverify(w, f, body)
		w.Settles()

		// It is judged once.
		w.Refresh()
		w.Settles()
		same(w, "the number of requests of a later plan", len(w.Last), 1)
	})
}
