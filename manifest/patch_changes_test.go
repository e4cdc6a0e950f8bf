package manifest_test

import (
	"testing"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/providertest"
)

func TestAPatchHasItsChangesInThePlan(t *testing.T) {
	w := withConfigMap(t)
	plans := func(result providertest.Result, lines string) {
		t.Helper()
		same(w, "planned_changes", result.Succeeded().Planned(thePatch, "planned_changes"), w.Expand("change ConfigMap @ns/x\n    "+lines+"\n"))
	}
	// The plan at apply sees another object than the saved one did.
	meanwhile := func() { w.EditAs("kubectl-edit", theConfigMap, `{"data": {"key": "meanwhile"}}`) }
	plans(w.Config(patchOf("x", theConfigMap, setsKey)).RunSaved(meanwhile), `data.key: (live value) -> "new"`)
	same(w, "planned_changes at rest", w.Settles().Planned(thePatch, "planned_changes"), "null")

	const edited = `patch = {data = {key = "newer"}}`
	plans(w.Config(patchOf("x", theConfigMap, edited)).RunSaved(meanwhile), `data.key: "new" -> "newer"`)
	meanwhile()
	plans(w.Converges(), "data.key: changed outside Terraform")

	w.Delete(theConfigMap)
	createWith(w, "helm", theConfigMap, "data: {key: anew}")
	plans(w.Converges(), `data.key: (live value) -> "newer"`)

	// At apply, this turns out to be no change.
	w.Config(patchOf("x", theConfigMap, edited, `destroy_behavior = unknown("relinquish")`)).Apply()
	plans(w.Config(patchOf("x", theConfigMap, setsKey, `sensitive_fields = ["data.key"]`)).Converges(), "data.key: (sensitive value) -> (sensitive value)")
	w.Config(patchOf("x", theConfigMap, edited)).Plan().Lacks(`"new"`, `"newer"`)
}

func TestAPatchWaitsAndWaitsAgainAfterATimeOut(t *testing.T) {
	w := withConfigMap(t)
	config := func(value string) string {
		return patchOf("x", theConfigMap, `patch = {data = {key = "`+value+`"}}`, restores,
			`wait { fields = {"data.other" = "^`+value+`$"} }`, "timeouts {\ncreate = \"1s\"\nupdate = \"1s\"\n}")
	}
	for _, value := range []string{"first", "second"} {
		w.Config(config(value)).Fails().Has("ConfigMap @ns/x", "not ready after", "data.other")
		w.Holds(theConfigMap, "data.key", value)
		w.EditAs("kubectl-edit", theConfigMap, `{"data": {"other": "`+value+`"}}`)
		same(w, "the resources that change", len(w.Converges().Actions()), 1)
	}
	w.Destroy()
	w.Holds(theConfigMap, "data.key", "old")
	w.Config(patchOf("x", theConfigMap, setsKey, `wait { fields = {a = "("} }`)).TryPlan().Failed().Has("Invalid wait block")
}

func TestAPatchWaitsForTheRolloutThatItStarts(t *testing.T) {
	const web = "apps/v1 Deployment web"
	w := providertest.New(t)
	w.Create("helm", w.Object(providertest.Deployment("web", "one")))
	w.Config(patchOf("x", web, `patch = {spec = {template = {metadata = {labels = {run = "two"}}}}}`, "wait { rollout = true }")).Apply()
	w.Holds(web, "status.observedGeneration", "2", "status.updatedReplicas", "1", "status.replicas", "1")
}
