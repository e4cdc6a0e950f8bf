package lifecycle_test

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"k8s.io/apimachinery/pkg/types"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/kubetest"
	"github.com/kubemux/terraform-provider-kubemux/internal/dev/providertest"
	"github.com/kubemux/terraform-provider-kubemux/internal/dev/testcluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

const (
	automount = thePod + ".automountServiceAccountToken"
	addRoot   = `[{"op":"add","path":"/spec/template/spec/containers/-","value":{"name":"root","image":"sh","securityContext":{"privileged":true}}}]`
	typedApp  = `resource "kubernetes_deployment_v1" "x" {
  wait_for_rollout = false
  metadata {
    name      = "x"
    namespace = "@ns"
  }
  spec {
    paused   = true
    replicas = 1
    selector { match_labels = { app = "x" } }
    template {
      metadata { labels = { app = "x" } }
      spec {
        container {
          name  = "app"
          image = "one"
        }
      }
    }
  }
}`
)

// moveFromOther makes a body with the other resource type, and moves it to a family's.
func moveFromOther(w *workspace, f family, before, after any, arguments ...string) {
	source := providertest.Manifest
	if f == providertest.Manifest {
		source = providertest.ClientSide
	}
	if source == providertest.Manifest {
		configure(w, source, before).Apply()
	} else {
		configure(w, source, before, "wait_for_rollout = false").Apply()
	}
	configure(w, f, after, arguments...).Move(source.Address("x"), f.Address("x"))
}

// eachApp runs a test on the Deployment of every family, the typed one too.
func eachApp(t *testing.T, test func(w *workspace, config, address string)) {
	t.Run("typed", func(t *testing.T) {
		test(providertest.New(t), typedApp, "kubernetes_deployment_v1.x")
	})
	providertest.Each(t, families, func(w *workspace, f family) {
		test(w, f.Resource("x", app{container: "image: one", spec: "replicas: 1"}.String()), f.Address("x"))
	})
}

func TestAFalseThatComesWithAMoveLands(t *testing.T) {
	providertest.Each(t, singleFamilies, func(w *workspace, f family) {
		moveFromOther(w, f, app{container: "image: one"}, app{container: "image: one", pod: "automountServiceAccountToken: false"})
		w.Converges()
		w.Holds(theDeployment, automount, "false")
	})
}

func TestAFalseThatTheServerDropsIsAWarningAndLandsLater(t *testing.T) {
	providertest.Each(t, families, func(w *workspace, f family) {
		// The webhook stands in for a server whose feature gate is off.
		injectSidecars(w)
		body := app{container: "image: mirror/one", pod: "hostUsers: false, hostNetwork: false"}
		configure(w, f, body).Converges().Has("Values were dropped", "configured: "+thePod+".hostUsers. ")
		w.Delete("admissionregistration.k8s.io/v1 MutatingWebhookConfiguration @ns")
		awaitDryRun(w, body.String(), func(made object.Object) bool { return made.Field("spec", "template", "spec", "hostUsers") == false })
		w.Converges().Does(updates(f))
		w.Holds(theDeployment, thePod+".hostUsers", "false")
	})
}

func TestAnEditAfterAMoveNeverRollsBack(t *testing.T) {
	providertest.Each(t, singleFamilies, func(w *workspace, f family) {
		moveFromOther(w, f, appWithEnv("one", envA, envB), appWithEnv("one", envA, envB))
		w.Converges()
		w.EditAs("kubectl-set", theDeployment, `[{"op":"replace","path":"/spec/template/spec/containers/0/image","value":"two"}]`)
		var rolledBack atomic.Bool
		w.Proxy().Inject(func(r *http.Request) testcluster.Fault {
			live, _ := w.Cluster.Client.Get(r.Context(), w.Ref(theDeployment))
			rolledBack.Store(rolledBack.Load() || strings.Contains(object.Text(live["spec"]), `"image":"one"`))
			return nil
		})
		configure(w, f, appWithEnv("two", envA)).Converges()
		same(w, "whether the old image came back", rolledBack.Load(), false)
		w.Holds(theDeployment, theImage, "two", theEnv, listOf(envA))
	})
}

// lostWrites lets an update land without a word to Terraform. A provider that dies also loses its private state.
var lostWrites = map[string]func(w *workspace){
	"Terraform is killed": func(w *workspace) { w.Fork().Apply() },
	"the provider dies": func(w *workspace) {
		changesSpec := func(r *http.Request) bool {
			body, _ := io.ReadAll(r.Body)
			r.Body = io.NopCloser(bytes.NewReader(body))
			return r.Method == http.MethodPatch && !r.URL.Query().Has("dryRun") && bytes.Contains(body, []byte("hostNetwork"))
		}
		w.RunKilled(w.Proxy(), providertest.Kill{At: changesSpec, Lands: true}).Failed()
	},
}

func TestWhatALostUpdateAddedGoesWhenTheConfigurationGoesBack(t *testing.T) {
	t.Parallel()
	for name, lose := range lostWrites {
		t.Run(name, func(t *testing.T) {
			providertest.Each(t, families, func(w *workspace, f family) {
				before := app{container: "image: one", pod: "nodeSelector: {a: b}"}
				configure(w, f, before).Apply()
				spec := object.Text(w.Require(theDeployment)["spec"])
				configure(w, f, app{
					container: "image: one, env: [" + envA + "], livenessProbe: {httpGet: {port: 80}}",
					pod:       "nodeSelector: {a: b, c: d}, hostNetwork: true, tolerations: [{operator: Exists}]",
				})
				lose(w)
				w.Holds(theDeployment, thePod+".hostNetwork", "true")
				configure(w, f, before).Converges().Has("hostNetwork")
				w.Holds(theDeployment, "spec", spec)
			})
		})
	}
}

func TestAnObjectThatAKilledUpdateCreatedIsPruned(t *testing.T) {
	w := providertest.New(t)
	before := app{container: "image: one"}.String()
	w.Put(configMap("theirs", "{}"))
	w.Config(bundleOf("b", before)).Apply()
	w.Config(bundleOf("b", app{container: "image: one", pod: "hostNetwork: true"}.String(), configMap("x", "{}"), configMap("theirs", "{}")))
	writesApp := func(r *http.Request) bool {
		return r.Header.Get("Content-Type") == string(types.ApplyPatchType) && strings.Contains(r.URL.Path, "deployments")
	}
	w.RunKilled(w.Proxy(), providertest.Kill{At: writesApp, Lands: true}).Failed()
	w.Require(theConfigMap)

	w.Config(bundleOf("b", before)).Converges().Has("prune ConfigMap @ns/x").Lacks("theirs")
	w.Gone(theConfigMap)
	w.Require("v1 ConfigMap theirs")
	w.Holds(theDeployment, thePod+".hostNetwork", "null", `metadata.annotations["`+object.Adding+`"]`, "null")
}

func TestALabelThatTwoBundlesSetStaysUntilBothDropIt(t *testing.T) {
	w := providertest.New(t)
	const shared = "v1 Namespace @ns-shared"
	namespace := func(labels string) string {
		return `{apiVersion: v1, kind: Namespace, metadata: {name: "@ns-shared", labels: {` + labels + `}}}`
	}
	w.Config(bundleOf("a", namespace("team: shop, a: a"))).Apply()
	w.Config(bundleOf("a", namespace("team: shop, a: a")), bundleOf("b", namespace("team: shop, b: b"))).Converges()
	w.Config(bundleOf("a", namespace("a: a")), bundleOf("b", namespace("team: shop, b: b"))).Converges()
	w.Holds(shared, "metadata.labels.team", "shop", "metadata.labels.a", "a")
	w.Config(bundleOf("a", namespace("a: a")), bundleOf("b", namespace("b: b"))).Converges()
	w.Holds(shared, "metadata.labels.team", "null", "metadata.labels.b", "b")
}

func TestAContainerFromAnyClientIsDrift(t *testing.T) {
	eachApp(t, func(w *workspace, config, address string) {
		w.Config(config).Apply()
		for _, manager := range []string{"node-fetch", "a-stranger"} {
			w.EditAs(manager, theDeployment, addRoot)
			w.EditAs(manager, theDeployment, `{"spec":{"template":{"spec":{"hostPID":true}}}}`)
			w.Converges().Does(actions{address: providertest.Update})
			w.Holds(theDeployment, thePod+".containers[1]", "null", thePod+".hostPID", "null")
		}
	})
}

func TestAManagerThatIsListedAsAControllerKeepsItsAdditions(t *testing.T) {
	eachApp(t, func(w *workspace, config, address string) {
		w.Config(config).Apply()
		w.EditAs("acme/injector", theDeployment, addRoot)
		w.EditAs("a-stranger", theDeployment, `{"metadata":{"labels":{"theirs":"stays"}}}`)
		w.Config(`provider "kubernetes" { controllers = ["acme/*"] }`, config).Settles()
		w.Refresh()
		shown := w.Config(config).Plan().Does(actions{address: providertest.Update}).Lacks("labels.theirs")
		if config != typedApp {
			shown.Has(`added by "acme/injector"`, "controllers")
		}
	})
}

func TestKubectlOnWindowsIsAPerson(t *testing.T) {
	eachApp(t, func(w *workspace, config, _ string) {
		w.Config(config).Apply()
		w.EditAs("kubectl.exe", theDeployment, `{"spec":{"replicas":4}}`, "scale")
		w.Converges()
		w.Holds(theDeployment, "spec.replicas", "1")
	})
}

func TestAPatchUnderANameOfItsOwnIsNoStranger(t *testing.T) {
	const target = "api_version = \"apps/v1\"\nkind = \"Deployment\"\nfield_manager = \"%s\"\n"
	env := `resource "kubernetes_env" "e" {` + "\n" + fmt.Sprintf(target, "my env") +
		"metadata {\nname = \"x\"\nnamespace = \"@ns\"\n}\ncontainer = \"app\"\nenv {\nname = \"B\"\nvalue = \"b\"\n}\n}"
	patch := `resource "kubernetes_manifest_patch" "p" {` + "\n" + fmt.Sprintf(target, "mine") +
		"name = \"x\"\nnamespace = \"@ns\"\npatch = {spec = {template = {spec = {hostname = \"p\"}}}}\n}"
	eachApp(t, func(w *workspace, config, _ string) {
		w.Config(config).Apply()
		w.Config(config, env, patch).Converges()
		w.Holds(theDeployment, theEnv, listOf(envB), thePod+".hostname", "p")
		w.Config(config).Converges()
		w.Holds(theDeployment, `metadata.annotations["`+object.PatchedBy+`"]`, "null")
	})
}

const (
	theHooks = "admissionregistration.k8s.io/v1 ValidatingWebhookConfiguration @ns"
	theTerms = "webhooks[0].namespaceSelector.matchExpressions"
	enforced = `{"key":"control-plane","operator":"DoesNotExist"}`
	addATerm = `[{"op":"add","path":"/webhooks/0/namespaceSelector/matchExpressions/-","value":` + enforced + `}]`
)

func term(key string) string { return `{"key":"` + key + `","operator":"Exists"}` }

func hooks(timeout int, terms ...string) string {
	return fmt.Sprintf(`{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: "@ns"}, webhooks: [{
  name: a.example.com, admissionReviewVersions: [v1], sideEffects: None, clientConfig: {url: "https://127.0.0.1:1"},
  timeoutSeconds: %d, namespaceSelector: {matchExpressions: %s}}]}`, timeout, listOf(terms...))
}

func TestAControllersTermInASelectorStays(t *testing.T) {
	providertest.Each(t, families, func(w *workspace, f family) {
		configure(w, f, hooks(1, term("a"))).Apply()
		w.EditAs("admissionsenforcer", theHooks, addATerm)
		w.Settles()
		configure(w, f, hooks(2, term("a"))).Converges()
		configure(w, f, hooks(2, term("b"))).Converges()
		configure(w, f, hooks(3, term("b"), term("c"))).Converges()
		w.Holds(theHooks, "webhooks[0].timeoutSeconds", "3", theTerms, listOf(term("b"), enforced, term("c")))
	})
}

func TestIgnoredFieldsTakeWildcards(t *testing.T) {
	providertest.Each(t, families, func(w *workspace, f family) {
		ignore := ignoring(f, "webhooks.*.namespaceSelector")
		configure(w, f, hooks(1, term("a")), ignore).Apply()
		w.EditAs("kubectl-edit", theHooks, addATerm)
		w.Settles()
		configure(w, f, hooks(2, term("a")), ignore).Converges()
		w.Holds(theHooks, "webhooks[0].timeoutSeconds", "2", theTerms, listOf(term("a"), enforced))
	})
}

func TestAForcedAdoptionTakesTheFieldsOfGitOps(t *testing.T) {
	t.Parallel()
	for _, manager := range []string{"argocd-controller", "kustomize-controller"} {
		t.Run(manager, func(t *testing.T) {
			providertest.Each(t, serverSideFamilies, func(w *workspace, f family) {
				kubetest.Must(w.Cluster.Client.Apply(w.T.Context(), manager, w.Object(appWithEnv("one", envA, envB).String())))(w.T)
				configure(w, f, appWithEnv("one", envA, envB), f.Force)
				takeOver(w, f)
				w.Converges()
				configure(w, f, appWithEnv("two", envA)).Converges()
				w.Holds(theDeployment, theEnv, listOf(envA), theImage, "two")
			})
		})
	}
}

func TestABlankCABundleIsLeftToItsInjector(t *testing.T) {
	t.Parallel()
	for name, blank := range map[string]string{"null": "null", "empty": `""`} {
		t.Run(name, func(t *testing.T) {
			providertest.Each(t, families, func(w *workspace, f family) {
				const theCRD = "apiextensions.k8s.io/v1 CustomResourceDefinition things.@ns.example.com"
				crd := func(about string) string {
					return `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: "things.@ns.example.com"}, spec: {
  group: "@ns.example.com", scope: Namespaced, names: {kind: Thing, plural: things},
  conversion: {strategy: Webhook, webhook: {conversionReviewVersions: [v1], clientConfig: {url: "https://127.0.0.1:1", caBundle: ` + blank + `}}},
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, description: ` + about + `}}}]}}`
				}
				authority := base64.StdEncoding.EncodeToString(w.RESTConfig(w.Cluster.Address).CAData)
				configure(w, f, crd("old")).Apply()
				w.EditAs("cert-manager-cainjector", theCRD, `{"spec":{"conversion":{"webhook":{"clientConfig":{"caBundle":"`+authority+`"}}}}}`)
				w.Settles()
				configure(w, f, crd("new")).Converges()
				w.Holds(theCRD, "spec.conversion.webhook.clientConfig.caBundle", authority, "spec.versions[0].schema.openAPIV3Schema.description", "new")
			})
		})
	}
}

func TestTheFirstApplyKeepsTheKeysWithinAnAtomicValue(t *testing.T) {
	providertest.Each(t, families, func(w *workspace, f family) {
		w.Create("helm", w.Object(service("selector: {app: web, track: stable}, ports: [{port: 80}]")))
		configure(w, f, service("selector: {app: web}, ports: [{port: 80}]"))
		if f == providertest.Manifest {
			w.Import(f.Address("x"), "v1//Service//x//@ns")
		}
		w.Converges()
		configure(w, f, service("selector: {app: shop}, ports: [{port: 80}]")).Converges()
		w.Holds(theService, "spec.selector", `{"app":"shop","track":"stable"}`)
	})
}

func TestAPodKeepsTheTolerationsOfAdmission(t *testing.T) {
	providertest.Each(t, families, func(w *workspace, f family) {
		pod := func(image string, tolerations ...string) string {
			return `{apiVersion: v1, kind: Pod, metadata: {name: x, namespace: "@ns"}, spec: {schedulerName: none,
  containers: [{name: app, image: ` + image + `}], tolerations: ` + listOf(tolerations...) + `}}`
		}
		configure(w, f, pod("one", term("a"))).Converges()
		configure(w, f, pod("two", term("a"), term("b"))).Converges()
		w.Holds("v1 Pod x", "spec.containers[0].image", "two", "spec.tolerations[1].key", "node.kubernetes.io/not-ready", "spec.tolerations[3].key", "b")
	})
}

func TestWithoutTheLastBodyAKeyThatLeavesGoes(t *testing.T) {
	large := "large: " + strings.Repeat("x", object.Threshold)
	for name, config := range map[string]func(data string) []string{
		"hash": func(data string) []string {
			return []string{providertest.Storage("hash"), providertest.ServerSide.Resource("x", configMap("x", "{"+data+large+"}"))}
		},
		"write-only": func(data string) []string {
			return []string{strings.Replace(providertest.ServerSide.Resource("x", configMap("x", "{"+data+large+"}")), "yaml_body", "yaml_body_wo", 1)}
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := providertest.New(t)
			kubetest.Must(w.Cluster.Client.Apply(t.Context(), "kubectl", w.Object(configMap("x", "{theirs: stays, leaves: a}"))))(t)
			w.Config(config("leaves: a, ")...).Converges()
			w.Config(config("")...).Converges()
			w.Holds(theConfigMap, "data.leaves", "null", "data.theirs", "stays")
		})
	}
}

func TestWithoutTheLastBodyABundleTellsDriftFromOthersWork(t *testing.T) {
	w := providertest.New(t)
	w.Config(providertest.Storage("hash"), bundleOf("b", configMap("x", "{key: one, large: "+strings.Repeat("x", object.Threshold)+"}"))).Apply()
	w.EditAs("some-controller", theConfigMap, `{"metadata":{"annotations":{"seen":"yes"}}}`)
	w.Refresh()
	same(w, "drift", w.Attribute("kubectl_manifests.b", "drift"), "null")
	w.EditAs("kubectl-edit", theConfigMap, `{"data":{"key":"two"}}`)
	w.Converges().Has("data.key")
	w.Holds(theConfigMap, "data.key", "one")
}

func TestAnEditOfAPausedDeploymentSaysThatNothingRollsOut(t *testing.T) {
	w := providertest.New(t)
	running := func(image string) string {
		return strings.Replace(app{container: "image: " + image}.String(), "paused: true,", "", 1)
	}
	configure(w, providertest.Bundle, running("one"), "wait_for_rollout = false").Apply()
	w.Await(theDeployment, func(live object.Object) bool { return live.Int("status", "replicas") == 1 })
	w.EditAs("kubectl-rollout", theDeployment, `{"spec":{"paused":true}}`)
	configure(w, providertest.Bundle, running("two")).Converges().Has("No rollout of Deployment", "rollout resume")
}
