package lifecycle_test

import (
	"strings"
	"testing"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/providertest"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// These tests are about fields that depend on a sibling: a key, a twin, a flag's value or a default.

func named(apiVersion, kind, entries string) string {
	return `{apiVersion: ` + apiVersion + `, kind: ` + kind + `, metadata: {name: x, namespace: "@ns"}, ` + entries + `}`
}

// tooLargeToStore pads a body until the storage "hash" keeps only its digest.
func tooLargeToStore(body string) string {
	return strings.Replace(body, "metadata: {name: x,", "metadata: {annotations: {pad: "+strings.Repeat("a", 17000)+"}, name: x,", 1)
}

func withArguments(arguments string) string {
	return app{container: "image: one, args: [" + arguments + "]"}.String()
}

func setArguments(list string) string {
	return `[{"op":"replace","path":"/spec/template/spec/containers/0/args","value":` + list + `}]`
}

// defineRoutedGadgets gives a Gadget a list whose second key has a default.
func defineRoutedGadgets(w *workspace) {
	w.Put(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: "gadgets.@ns.example.com"}, spec: {
  group: "@ns.example.com", scope: Namespaced, names: {kind: Gadget, plural: gadgets},
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {
    free: {type: object, x-kubernetes-preserve-unknown-fields: true},
    routes: {type: array, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [id, over],
      items: {type: object, required: [id], properties: {id: {type: string}, over: {type: string, default: TCP}}}}}}}}}}]}}`)
	awaitDryRun(w, gadget("probe", "{}"), func(object.Object) bool { return true })
}

func TestAnItemWithADefaultKeyIsNotTakenForAnothers(t *testing.T) {
	providertest.Each(t, families, func(w *workspace, f family) {
		const addUDP = `[{"op":"add","path":"/spec/routes/0","value":{"id":"a","over":"UDP"}}]`
		defineRoutedGadgets(w)
		configure(w, f, gadget("x", "{routes: [{id: a}]}")).Apply()
		w.EditAs("kubectl-edit", theGadget, addUDP)
		w.Converges()
		w.Holds(theGadget, "spec.routes", `[{"id":"a","over":"TCP"}]`)

		w.EditAs("my-controller", theGadget, addUDP)
		w.Settles()
		configure(w, f, gadget("x", "{routes: [{id: a}], free: {a: b}}")).Converges()
		w.Holds(theGadget, "spec.routes", `[{"id":"a","over":"UDP"},{"id":"a","over":"TCP"}]`)
	})
}

func TestAnItemThatLosesAKeyAfterAMoveIsNotDoubled(t *testing.T) {
	w := providertest.New(t)
	defineRoutedGadgets(w)
	before := gadget("x", "{routes: [{id: a, over: UDP}]}")
	configure(w, providertest.Manifest, before).Apply()
	configure(w, providertest.ServerSide, before).Move(providertest.Manifest.Address("x"), providertest.ServerSide.Address("x"))
	w.Apply()
	configure(w, providertest.ServerSide, gadget("x", "{routes: [{id: a}]}")).Converges()
	w.Holds(theGadget, "spec.routes", `[{"id":"a","over":"TCP"}]`)
}

func TestADerivedDefaultOfAKilledApplyGoes(t *testing.T) {
	providertest.Each(t, families, func(w *workspace, f family) {
		pinned := app{container: `image: "one:1"`}
		configure(w, f, pinned).Apply()
		configure(w, f, app{container: `image: "one:latest"`}).Fork().Apply()
		w.SetPrivate(f.Address("x"), nil)
		configure(w, f, pinned).Converges()
		w.Holds(theDeployment, theContainer+".imagePullPolicy", "IfNotPresent")
	})
}

func TestAMappingThatAKilledApplyFilledIsEmptyAgain(t *testing.T) {
	providertest.Each(t, families, func(w *workspace, f family) {
		empty := app{container: "image: one, securityContext: {capabilities: {}}"}
		configure(w, f, empty).Apply()
		configure(w, f, app{container: "image: one, securityContext: {capabilities: {add: [ALL]}}"}).Fork().Apply()
		configure(w, f, empty).Converges()
		w.Holds(theDeployment, theContainer+".securityContext", `{"capabilities":{}}`)
	})
}

func TestTheFirstLabelOfAKilledApplyGoes(t *testing.T) {
	providertest.Each(t, families, func(w *workspace, f family) {
		without := named("v1", "ConfigMap", "data: {a: b}")
		configure(w, f, without).Apply()
		configure(w, f, strings.Replace(without, "name: x,", "name: x, labels: {a: b},", 1)).Fork().Apply()
		configure(w, f, without).Converges()
		w.Holds("v1 ConfigMap x", "metadata.labels", "null")
	})
}

func TestAnAccountGoesWithoutTheBodyThatSetIt(t *testing.T) {
	providertest.Each(t, families, func(w *workspace, f family) {
		without := app{container: "image: one"}
		configure(w, f, without).Apply()
		configure(w, f, app{container: "image: one", pod: "serviceAccountName: admin"}).Fork().Apply()
		configure(w, f, without).Converges()
		w.Holds(theDeployment, thePod+".serviceAccountName", "null")
	})
}

func TestAnEmptiedMappingStaysWithoutTheLastBody(t *testing.T) {
	providertest.Each(t, families, func(w *workspace, f family) {
		defineRoutedGadgets(w)
		w.Provider = providertest.Storage("hash")
		configure(w, f, tooLargeToStore(gadget("x", "{free: {a: {b: c}}}"))).Apply()
		configure(w, f, tooLargeToStore(gadget("x", "{free: {a: {}}}"))).Converges()
		w.Holds(theGadget, "spec.free", `{"a":{}}`)
	})
}

func TestAFlagStaysWithItsValue(t *testing.T) {
	providertest.Each(t, families, func(w *workspace, f family) {
		configure(w, f, withArguments("-v, a")).Apply()
		w.EditAs("my-controller", theDeployment, setArguments(`["-v","a","-v","z"]`))
		configure(w, f, withArguments("-v, a, -v, b")).Converges()
		w.Holds(theDeployment, theContainer+".args", `["-v","a","-v","z","-v","b"]`)
		configure(w, f, withArguments("-v, a")).Converges()
		w.Holds(theDeployment, theContainer+".args", `["-v","a","-v","z"]`)
	})
}

func TestAListThatLeavesTheBodyKeepsOnlyAControllersItems(t *testing.T) {
	providertest.Each(t, families, func(w *workspace, f family) {
		configure(w, f, withArguments("--ours")).Apply()
		w.EditAs("my-controller", theDeployment, setArguments(`["--ours","--theirs"]`))
		configure(w, f, app{container: "image: one"}).Converges()
		w.Holds(theDeployment, theContainer+".args", `["--theirs"]`)
	})
}

func TestASelectorThatLeavesTheBodyKeepsOnlyAControllersTerms(t *testing.T) {
	t.Parallel()
	const labels = "matchLabels: {a: b}"
	withLabels := strings.Replace(hooks(1, term("a")), "namespaceSelector: {", "namespaceSelector: {"+labels+", ", 1)
	upToSelector, _, _ := strings.Cut(withLabels, ", namespaceSelector")
	for name, c := range map[string]struct{ body, labels string }{
		"whole": {body: upToSelector + "}]}", labels: "null"},
		"terms": {body: upToSelector + ", namespaceSelector: {" + labels + "}}]}", labels: `{"a":"b"}`},
	} {
		t.Run(name, func(t *testing.T) {
			providertest.Each(t, families, func(w *workspace, f family) {
				configure(w, f, withLabels).Apply()
				w.EditAs("admissionsenforcer", theHooks, addATerm)
				configure(w, f, c.body).Converges()
				w.Holds(theHooks, theTerms, listOf(enforced), "webhooks[0].namespaceSelector.matchLabels", c.labels)
			})
		})
	}
}

func TestIgnoredStringDataKeepsItsLiveValue(t *testing.T) {
	providertest.Each(t, families, func(w *workspace, f family) {
		configure(w, f, named("v1", "Secret", "stringData: {a: one, b: one}"), ignoring(f, "stringData.a")).Apply()
		w.EditAs("my-controller", "v1 Secret x", `{"data":{"a":"eg=="}}`)
		w.Settles()
		configure(w, f, named("v1", "Secret", "stringData: {a: one, b: z}"), ignoring(f, "stringData.a")).Converges()
		w.Holds("v1 Secret x", "data", `{"a":"eg==","b":"eg=="}`)
	})
}

func TestAnIgnoredKeyStillFindsItsItem(t *testing.T) {
	providertest.Each(t, families, func(w *workspace, f family) {
		ignored := ignoring(f, "spec.ports[0].port")
		configure(w, f, service("ports: [{name: web, port: 80, targetPort: 1}]"), ignored).Apply()
		w.EditAs("kubectl-edit", theService, `[{"op":"replace","path":"/spec/ports/0/port","value":81}]`)
		w.Settles()
		configure(w, f, service("ports: [{name: web, port: 80, targetPort: 1, appProtocol: http}]"), ignored).Converges()
		w.Holds(theService, "spec.ports", `[{"appProtocol":"http","name":"web","port":81,"protocol":"TCP","targetPort":1}]`)
	})
}

func TestAnIgnoredItemThatIsGoneStaysGone(t *testing.T) {
	providertest.Each(t, families, func(w *workspace, f family) {
		configure(w, f, appWithEnv("one", envA, envB), ignoring(f, theEnv+"[0]")).Apply()
		w.EditAs("my-controller", theDeployment, `[{"op":"remove","path":"/spec/template/spec/containers/0/env/0"}]`)
		configure(w, f, appWithEnv("two", envA, envB), ignoring(f, theEnv+"[0]")).Converges()
		w.Holds(theDeployment, theEnv, listOf(envB))
	})
}

func TestAControllersVerbDoesNotMoveToAnotherRule(t *testing.T) {
	providertest.Each(t, families, func(w *workspace, f family) {
		const theRole = "rbac.authorization.k8s.io/v1 Role x"
		role := func(resource, verbs string) string {
			return named("rbac.authorization.k8s.io/v1", "Role", `rules: [{apiGroups: [""], resources: [`+resource+`], verbs: [`+verbs+`]}]`)
		}
		configure(w, f, role("pods", "get")).Apply()
		w.EditAs("my-controller", theRole, `[{"op":"add","path":"/rules/0/verbs/-","value":"delete"}]`)
		configure(w, f, role("pods", "list, get")).Converges()
		w.Holds(theRole, "rules[0].verbs", `["list","get","delete"]`)
		configure(w, f, role("secrets", "list, get")).Converges()
		w.Holds(theRole, "rules[0].verbs", `["list","get"]`)
	})
}

func restoringPatch(arguments string) string {
	return `resource "kubernetes_manifest_patch" "x" {
  api_version      = "apps/v1"
  kind             = "Deployment"
  name             = "x"
  namespace        = "@ns"
  destroy_behavior = "restore"
  force_conflicts  = true
  ` + arguments + `
}`
}

func TestAPatchThatRepeatsAFlagLeavesTheOwnersEdit(t *testing.T) {
	t.Parallel()
	for _, edited := range []string{`["-v","c"]`, `["-v","c","-v","b"]`} {
		t.Run(edited, func(t *testing.T) {
			w := providertest.New(t)
			w.Create("eks", w.Object(withArguments("-v, a")))
			w.Config(restoringPatch(`patch_type = "json"
  patch_json = jsonencode([
    { op = "add", path = "/spec/template/spec/containers/0/args/-", value = "-v" },
    { op = "add", path = "/spec/template/spec/containers/0/args/-", value = "b" },
  ])`)).Converges()
			w.EditAs("eks", theDeployment, setArguments(edited))
			w.Converges()
			w.Holds(theDeployment, theContainer+".args", `["-v","c","-v","b"]`)
			w.Destroy()
			w.Holds(theDeployment, theContainer+".args", `["-v","c"]`)
		})
	}
}

func TestTheDefaultsThatAPatchBroughtGoWithIt(t *testing.T) {
	w := providertest.New(t)
	w.Create("eks", w.Object(app{container: "image: one", spec: "strategy: {type: Recreate}"}.String()))
	w.Config(restoringPatch(`patch = { spec = { strategy = { type = "RollingUpdate" } } }`)).Converges()
	w.Destroy()
	w.Holds(theDeployment, "spec.strategy", `{"type":"Recreate"}`)
}

// The server gives a Job without labels those of its template.
func TestAJobsLabelsFollowTheConfiguration(t *testing.T) {
	const theJob = "batch/v1 Job x"
	steps := func(w *workspace, configure func(labels string) *workspace) {
		configure("").Converges()
		uid := w.Require(theJob).UID()
		configure(`"a": "one", "b": "one"`).Converges()
		w.Holds(theJob, "metadata.labels.a", "one", "metadata.labels.b", "one")
		configure(`"a": "two"`).Converges()
		w.Holds(theJob, "metadata.labels.a", "two", "metadata.labels.b", "null")
		configure("").Converges()
		w.Holds(theJob, "metadata.labels.a", "null", "metadata.labels.role", "pod", "metadata.labels.job-name", "x", "metadata.uid", uid)
	}
	t.Run("typed", func(t *testing.T) {
		w := providertest.New(t)
		steps(w, func(labels string) *workspace {
			if labels != "" {
				labels = "labels = {" + labels + "}"
			}
			return w.Config(`resource "kubernetes_job_v1" "x" {
  wait_for_completion = false
  metadata {
    name      = "x"
    namespace = "@ns"
    ` + labels + `
  }
  spec {
    parallelism = 0
    template {
      metadata { labels = { role = "pod" } }
      spec {
        container {
          name  = "app"
          image = "one"
        }
      }
    }
  }
}`)
		})
	})
	providertest.Each(t, families, func(w *workspace, f family) {
		steps(w, func(labels string) *workspace {
			if labels != "" {
				labels = ", labels: {" + labels + "}"
			}
			return configure(w, f, `{apiVersion: batch/v1, kind: Job, metadata: {name: x, namespace: "@ns"`+labels+`}, spec: {suspend: true,
  template: {metadata: {labels: {role: pod}}, spec: {restartPolicy: Never, containers: [{name: app, image: one}]}}}}`)
		})
	})
}

func TestTheLastLabelGoesWithItsMapping(t *testing.T) {
	providertest.Each(t, families, func(w *workspace, f family) {
		configure(w, f, `{apiVersion: v1, kind: ConfigMap, metadata: {name: x, namespace: "@ns", labels: {a: b}}}`).Apply()
		w.EditAs("my-controller", "v1 ConfigMap x", `{"metadata":{"labels":{"theirs":"b"}}}`)
		configure(w, f, `{apiVersion: v1, kind: ConfigMap, metadata: {name: x, namespace: "@ns"}}`).Converges()
		w.Holds("v1 ConfigMap x", "metadata.labels", `{"theirs":"b"}`)
	})
}
