package kubectl_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/providertest"
)

func rule(arguments ...string) string { return "rule {\n" + strings.Join(arguments, "\n") + "\n}" }

func labelledConfigMap(name, tier string) string {
	return fmt.Sprintf(`{apiVersion: v1, kind: ConfigMap, metadata: {name: %s, namespace: "@ns", labels: {tier: %s}}}`, name, tier)
}

func TestEditingARulesPatchPlansTheChange(t *testing.T) {
	w := providertest.New(t)
	body := documents(configMap("x", "{key: one, old: gone}"), configMap("other", "{key: one}"))
	first := rule(`name = "x"`, `patch = "data: {key: two, old: null}"`)
	w.Config(bundle(body, first, rule(`kind = "Secrte"`))).Converges().Has("Rule 2 of a bundle matches no object", "Secrte").Lacks("Rule 1")
	w.Holds(theConfigMap, "data.key", "two", "data.old", "null")

	w.Config(bundle(body, first, rule(`name = "x"`, `patch = "data: {key: three}"`))).Converges().Has(`"two" -> "three"`).Lacks("@ns/other")
	w.Config(bundle(body, rule(`name = unknown("x")`, `patch = "data: {key: four}"`))).Converges().Has(providertest.Unknown)
	w.Holds(theConfigMap, "data.key", "four", "data.old", "gone")
	w.Holds("v1 ConfigMap other", "data.key", "one")

	w.Config(bundle(body, rule(`label_selector = "a in b"`))).Fails().Has("rule 1", "label_selector")
	w.Config(bundle(body, rule(`patch = "[a]"`))).Fails().Has("rule 1", "patch")
}

func TestARuleGivesOneObjectItsOwnSettings(t *testing.T) {
	w := providertest.New(t)
	rules := []string{
		rule(`kind = "Deployment"`, `wait_for_rollout = false`),
		rule(`name = "x"`, `ignore_fields = ["data.a"]`, `force_conflicts = false`),
		rule(`name = "x"`, `ignore_fields = ["data.b"]`, `force_conflicts = true`, `sensitive_fields = ["data.key"]`),
	}
	body := func(key string) string {
		return documents(configMap("x", "{a: one, b: one, key: "+key+"}"), configMap("other", "{a: one}"), providertest.Deployment("stuck", "missing"))
	}
	w.Put(configMap("x", "{}"))
	w.EditAs("operator", theConfigMap, `{"data": {"key": "theirs"}}`)
	w.Config(bundle(body("first-secret"), rules...)).Apply()
	w.Edit(theConfigMap, `{"data": {"a": "two", "b": "two"}}`)
	w.Settles()

	w.Edit("v1 ConfigMap other", `{"data": {"a": "two"}}`)
	w.Config(bundle(body("second-secret"), rules[0])).Plan().Has("repair ConfigMap @ns/other", "data.key").Lacks("first-secret", "second-secret")
}

func TestARulesApplyOnlyOutlastsTheDocument(t *testing.T) {
	for _, storage := range []string{"auto", "hash"} {
		t.Run(storage, func(t *testing.T) {
			w := providertest.New(t)
			w.Provider = providertest.Storage(storage)
			byLabel := rule(`label_selector = "tier=data"`, `apply_only = true`, `patch = "metadata: {labels: {tier: patched}}"`)
			rest := documents(labelledConfigMap("data", "data"), labelledConfigMap("web", "web"))
			leaving := documents(labelledConfigMap("old-data", "data"), labelledConfigMap("old-web", "web"), configMap("named", "{}"))
			w.Config(bundle(documents(rest, leaving), byLabel, rule(`name = "named"`, `apply_only = true`))).Converges()

			w.Config(bundle(rest, byLabel)).Converges().Has("forget ConfigMap @ns/old-data", "forget ConfigMap @ns/named", "prune ConfigMap @ns/old-web")
			w.Destroy().Has("forget ConfigMap @ns/data")
			w.Gone("v1 ConfigMap old-web", "v1 ConfigMap web")
			stays(w, "v1 ConfigMap old-data", "v1 ConfigMap named", "v1 ConfigMap data")
		})
	}
}

func TestABundlesDriftNamesObjectsUntilTheyAreRepaired(t *testing.T) {
	w := providertest.New(t)
	w.Config(bundle(documents(configMap("x", "{key: one}"), configMap("lost", "{}")), "force_conflicts = true")).Apply()
	w.Edit(theConfigMap, `{"data": {"key": "two"}}`)
	w.Delete("v1 ConfigMap lost")
	for range 2 {
		w.Refresh()
		same(w, "drift", w.Attribute(theBundle, "drift"), w.Expand("ConfigMap @ns/lost: gone\nConfigMap @ns/x: data.key\n"))
	}
	w.Converges()
	w.Refresh()
	same(w, "drift", w.Attribute(theBundle, "drift"), "null")
}

func TestPatchesShareTheirLimits(t *testing.T) {
	aliases := "a0: &a0 [x, x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 5; i++ {
		aliases += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 9))
	}
	w := providertest.New(t)
	for want, patch := range map[string]string{
		"in all documents together":         aliases,
		"together, and the limit is 16 MiB": "data: {a: " + strings.Repeat("x", 1<<20) + "}\n",
	} {
		rules := strings.Repeat("rule {\nname = \"none\"\npatch = <<EOT\n"+patch+"EOT\n}\n", 17)
		w.Config(bundle(configMap("x", "{}"), rules)).TryPlan().Failed().Has("Invalid rule", want)
	}
}
