package acceptance

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/acctest"
	"github.com/kubemux/terraform-provider-kubemux/internal/dev/chartserver"
	"github.com/kubemux/terraform-provider-kubemux/internal/dev/testcluster"
)

func bundle(name, stream string, arguments ...string) string {
	return fmt.Sprintf("resource \"kubectl_manifests\" %q {\nyaml_body = %s%s\n}", name, heredoc(stream), strings.Join(arguments, "\n"))
}

func joined(documents ...string) string { return strings.Join(documents, "\n---\n") }

const (
	theBundle     = "kubectl_manifests.all"
	ownNamespace  = `{apiVersion: v1, kind: Namespace, metadata: {name: "@ns-own"}}`
	invalidWorker = `{apiVersion: apps/v1, kind: Deployment, metadata: {name: x, namespace: "@ns"}}`
)

// writeOrder returns the resource of each write since the last call of Requests, without repeats.
func writeOrder(w *acctest.Test) string {
	var order []string
	for _, request := range w.Requests() {
		if steps := strings.Split(strings.Split(request.URI, "?")[0], "/"); request.Writes() {
			order = append(order, steps[len(steps)-2])
		}
	}
	return strings.Join(slices.Compact(order), " ")
}

func TestABundleAppliesInOrderAndDeletesInReverse(t *testing.T) {
	w := acctest.New(t)
	documents := []string{
		`{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: "@ns"}}`,
		widget("{size: 1}"), deployment("x", 1, "{name: app, image: app}", "serviceAccountName: app"),
		`{apiVersion: v1, kind: List, items: [{apiVersion: v1, kind: ConfigMap, metadata: {name: x, namespace: "@ns"}},
  {apiVersion: v1, kind: ServiceAccount, metadata: {name: app, namespace: "@ns"}}]}`, widgets(20_000),
	}
	w.Config(bundle("all", joined(documents...))).Apply().Has("add Widget "+w.Namespace+"/x", "add ServiceAccount "+w.Namespace+"/app")
	order := "customresourcedefinitions serviceaccounts configmaps deployments widgets validatingwebhookconfigurations"
	// The last write notes on the first object that the create has returned.
	same(w, "the order", writeOrder(w), order+" customresourcedefinitions")
	w.Holds(theDeployment, "status.availableReplicas", "1")
	w.Settles()
	w.Text(w.Read("terraform.tfstate")).Has(marker).Lacks(original)

	slices.Reverse(documents)
	w.Config(bundle("all", "# A comment.\n"+joined(documents...))).Apply().Has("Nothing is written").Lacks("add Widget")
	w.WroteNothing()
	w.Settles()

	w.Destroy()
	reversed := strings.Fields(order)
	slices.Reverse(reversed)
	same(w, "the order", writeOrder(w), strings.Join(reversed, " "))
	w.Gone(theCRD, theDeployment, theConfigMap)
}

func TestABundlePlansEachObject(t *testing.T) {
	t.Parallel()
	for _, mode := range []string{"auto", "hash"} {
		t.Run(mode, func(t *testing.T) {
			w := acctest.New(t)
			w.Provider = storage(mode)
			secret := func(value string) string {
				return `{apiVersion: v1, kind: Secret, metadata: {name: x, namespace: "@ns"}, stringData: {key: ` + value + `}}`
			}
			fixed := joined(configMap("same", "{key: "+strings.Repeat("x", 20_000)+"}"), configMap("drifted", "{key: one}"), configMap("deleted", "{}"))
			config := func(documents ...string) *acctest.Test {
				w.File("bundle.yaml", joined(append(documents, fixed)...))
				return w.Config(`resource "kubectl_manifests" "all" {
					yaml_body       = file("bundle.yaml")
					force_conflicts = true
				}`)
			}
			config(configMap("changed", "{key: one, old: one}"), configMap("pruned", "{}"), secret("first-telltale")).Apply()
			w.Edit("v1 ConfigMap drifted", `{"data":{"key":"by hand"}}`)
			w.Delete("v1 ConfigMap deleted")
			name := " ConfigMap " + w.Namespace + "/"
			config(configMap("changed", "{key: two}"), configMap("added", "{}"), secret("second-telltale")).Converges().
				Has("add"+name+"added", "add"+name+"deleted", "change"+name+"changed", `data.key: "one" -> "two"`, "repair"+name+"drifted",
					`"by hand" -> "one"`, "prune"+name+"pruned", "change Secret").Lacks(name+"same", "telltale", encoded("second-telltale"))
			w.Holds("v1 ConfigMap changed", "data", `{"key":"two"}`)
			w.Holds("v1 ConfigMap drifted", "data.key", "one")
			w.Gone("v1 ConfigMap pruned")
		})
	}
}

func TestABundlePrunesOnlyItsOwn(t *testing.T) {
	w := acctest.New(t)
	kept := configMap("kept", "{}")
	w.Config(bundle("all", joined(kept, configMap("moved", "{a: b}"), configMap("recreated", "{}"), ownNamespace, widgets(0)))).Apply()
	other := bundle("other", configMap("moved", "{a: b}"), `field_manager = "other"`)
	w.Config(bundle("all", joined(kept, configMap("moved", "{a: b}"), configMap("recreated", "{}"), ownNamespace, widgets(0))), other).Converges()
	w.Delete("v1 ConfigMap recreated")
	w.Put(configMap("recreated", "{}"))

	w.Config(bundle("all", kept, `also_prune = ["CustomResourceDefinition"]`), other).Converges().Has("forget Namespace " + w.Namespace + "-own")
	for _, name := range []string{"v1 ConfigMap moved", "v1 ConfigMap recreated", "v1 Namespace @ns-own"} {
		w.Holds(name, "metadata.deletionTimestamp", "null")
	}
	w.Gone(theCRD)

	w.Config(bundle("all", "# nothing"), other).Fails("apply").Has("The bundle is empty")
	w.Config(bundle("all", joined(kept, kept)), other).Fails("plan").Has("line 7: ConfigMap " + w.Namespace + "/kept is there a second time")
	w.Config(other).Apply()
	w.Gone("v1 ConfigMap kept")
}

func TestABundleWithAnUnknownBodyNeedsOneApply(t *testing.T) {
	w := acctest.New(t)
	config := func(revision string) *acctest.Test {
		return w.Config(`resource "kubectl_server_version" "late" { triggers = { revision = "`+revision+`" } }`,
			bundle("all", configMap(revision, `{major: "${kubectl_server_version.late.major}", large: `+strings.Repeat("x", 20_000)+"}")))
	}
	config("first").Converges()
	config("second").Converges()
	w.Holds("v1 ConfigMap second", "data.major", "1")
	w.Gone("v1 ConfigMap first")
}

func TestAFailedBundleCarriesOn(t *testing.T) {
	t.Parallel()
	for name, rule := range map[string]string{"plain": "", "create_before_destroy": "lifecycle { create_before_destroy = true }"} {
		t.Run(name, func(t *testing.T) {
			w := acctest.New(t)
			w.Config(bundle("all", joined(configMap("x", "{}"), configMap("dropped", "{}"), invalidWorker), rule)).Fails("apply").Has("Deployment " + w.Namespace + "/x")
			same[any](w, "status", w.State().Attributes(theBundle)["status"], "partly created")
			uid := w.UID(theConfigMap)
			worker := deployment("x", 0, "{name: app, image: app}", "")
			w.Config(bundle("all", joined(configMap("x", "{}"), worker), rule)).Converges().Does(actions{theBundle: "replaced"})
			w.Holds(theConfigMap, "metadata.uid", uid)
			w.Gone("v1 ConfigMap dropped")

			proxy := w.Proxy()
			proxy.Inject(func(r *http.Request) testcluster.Fault {
				if r.Method == http.MethodPatch && strings.Contains(r.URL.Path, "deployments") {
					return testcluster.Refuse(http.StatusForbidden, "")
				}
				return nil
			})
			w.Config(bundle("all", joined(configMap("x", "{key: two}"), strings.Replace(worker, "image: app", "image: two", 1)), rule)).Fails("apply")
			proxy.Inject(nil)
			w.Converges().Has("change Deployment").Lacks("change ConfigMap")
			w.Holds(theDeployment, "spec.template.spec.containers[0].image", "two")

			if w.Do("apply", "-replace="+theBundle); rule == "" {
				differs(w, "the UID after a replacement that was asked for", w.UID(theConfigMap), uid)
			}
			w.Destroy()
			w.Gone(theConfigMap, theDeployment)
		})
	}
}

func TestAPartlyCreatedBundleIsDestroyedWhole(t *testing.T) {
	w := acctest.New(t)
	w.Config(bundle("all", joined(configMap("x", "{}"), deployment("x", 1, "{name: app, image: missing}", "")), `timeouts { create = "3s" }`)).
		Fails("apply").Has(`cannot pull "missing"`)
	w.Destroy()
	w.Gone(theConfigMap, theDeployment)
}

func TestABundleReplacesAJobWhoseTemplateChanged(t *testing.T) {
	w := acctest.New(t)
	w.Config(bundle("all", job("one"))).Apply()
	w.Config(bundle("all", job("two"))).Converges().Has("replace Job")
	w.Holds(theJob, "spec.template.spec.containers[0].image", "two")
}

func TestABundleDoesNotRerunAJobThatHasExpired(t *testing.T) {
	w := acctest.New(t)
	config := func(image string) *acctest.Test {
		return w.Config(bundle("all", strings.Replace(job(image), "spec: {", "spec: {ttlSecondsAfterFinished: 0, ", 1)))
	}
	config("one").Apply()
	w.Delete(theJob)
	w.Settles()
	config("slow").Converges().Has("change Job")
	w.Holds(theJob, "spec.template.spec.containers[0].image", "slow")
}

func TestTheExamplesOfTheManifestResourcesRun(t *testing.T) {
	w := acctest.New(t)
	w.UseCLI(newCLI)
	w.Env["TF_VAR_api_key"] = "dummy"
	registry := chartserver.NewRegistry(t)
	registry.PublishFiles(map[string]string{
		"Chart.yaml":         "{apiVersion: v2, name: web, version: 1.4.2}",
		"templates/web.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: web}\ndata: {replicas: '{{ .Values.replicas }}'}",
	}, "")
	w.Provider = fmt.Sprintf("provider \"kubectl\" {\nregistry {\nurl = %q\nusername = %q\npassword = %q\n}\n}", registry.URL, registry.Username, registry.Password)
	own := strings.NewReplacer("warehouse", "@ns-own", "namespace: default", "namespace: @ns", `"default"`, `"@ns"`,
		"oci://registry.example.com/charts", registry.URL, `"shop"`, `"@ns-shop"`)
	w.Config(own.Replace(examples(w, "resources", func(name string) bool { return name == "manifest" || strings.HasPrefix(name, "kubectl") }))).Converges()
	w.Holds("v1 ConfigMap @ns-own/settings", "data.LOG_LEVEL", "info")
	w.Holds("v1 Secret api-key", "data.key", encoded("dummy"))
	w.Holds("v1 ConfigMap @ns-shop/web", "data.replicas", "2")
}
