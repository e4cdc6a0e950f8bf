package lifecycle_test

import (
	"testing"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/providertest"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

const (
	dnsTCP  = `{"name":"tcp","port":5353,"protocol":"TCP","targetPort":5353}`
	dnsUDP  = `{"name":"udp","port":5353,"protocol":"UDP","targetPort":5353}`
	metrics = `{"name":"metrics","port":9100,"protocol":"TCP","targetPort":9100}`
)

func TestOneOfTwoPortsWithOneNumberIsRemoved(t *testing.T) {
	providertest.Each(t, families, func(w *workspace, f family) {
		configure(w, f, service("ports: "+listOf(dnsTCP, dnsUDP, metrics))).Apply()
		configure(w, f, service("ports: "+listOf(dnsTCP, metrics))).Converges()
		w.Holds(theService, "spec.ports", listOf(dnsTCP, metrics))
	})
}

func TestAVariableLeavesAnObjectThatKubectlMade(t *testing.T) {
	providertest.Each(t, families, func(w *workspace, f family) {
		madeByKubectl(w, appWithEnv("one", envA, envB))
		takeOver(w, f)
		configure(w, f, appWithEnv("one", envA, envB)).Apply()
		configure(w, f, appWithEnv("one", envA)).Converges().Does(updates(f))
		w.Holds(theDeployment, theEnv, listOf(envA))
	})
}

// The server adds an apiVersion to a fieldRef, which is owned as a whole. So the same body differs from kubectl's field.
func TestAnObjectWithAFieldRefIsAdopted(t *testing.T) {
	providertest.Each(t, families, func(w *workspace, f family) {
		body := appWithEnv("one", "{name: POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}")
		madeByKubectl(w, body)
		uid := w.UID(theDeployment)
		takeOver(w, f)
		configure(w, f, body).Converges()
		w.Holds(theDeployment, "metadata.uid", uid, theEnv+"[0].valueFrom.fieldRef.fieldPath", "metadata.name")
	})
}

func TestAnObjectThatHelmMadeIsEdited(t *testing.T) {
	providertest.Each(t, families, func(w *workspace, f family) {
		body := app{container: "image: one, workingDir: /srv"}
		w.Create("helm", w.Object(body.String()))
		takeOver(w, f)
		configure(w, f, body).Apply()
		configure(w, f, app{container: "image: two"}).Converges()
		w.Holds(theDeployment, theImage, "two", theContainer+".workingDir", "null")
	})
}

func TestAnAccountLeavesAPodTemplate(t *testing.T) {
	providertest.Each(t, families, func(w *workspace, f family) {
		configure(w, f, app{container: "image: one", pod: "serviceAccountName: admin"}).Apply()
		configure(w, f, app{container: "image: one"}).Converges()
		w.Holds(theDeployment, thePod+".serviceAccountName", "null", thePod+".serviceAccount", "null")
	})
}

func TestADefaultStrategyGivesWayToRecreate(t *testing.T) {
	providertest.Each(t, families, func(w *workspace, f family) {
		configure(w, f, app{container: "image: one"}).Apply()
		uid := w.UID(theDeployment)
		configure(w, f, app{container: "image: one", spec: "strategy: {type: Recreate}"}).Converges()
		w.Holds(theDeployment, "spec.strategy", `{"type":"Recreate"}`, "metadata.uid", uid)
	})
}

func TestTheFirstApplyTurnsAValueIntoAValueFrom(t *testing.T) {
	providertest.Each(t, families, func(w *workspace, f family) {
		const fromSecret = `{"name":"A","valueFrom":{"secretKeyRef":{"key":"a","name":"s"}}}`
		madeByKubectl(w, appWithEnv("one", envA, envB))
		takeOver(w, f)
		configure(w, f, appWithEnv("one", fromSecret)).Converges()
		// Only the rival goes: a first apply removes nothing else.
		w.Holds(theDeployment, theEnv, listOf(fromSecret, envB))
	})
}

func TestAProbesOldHandlerIsCleared(t *testing.T) {
	providertest.Each(t, families, func(w *workspace, f family) {
		madeByKubectl(w, app{container: "image: one, workingDir: /srv, readinessProbe: {httpGet: {port: 80}, periodSeconds: 7}"})
		takeOver(w, f)
		configure(w, f, app{container: "image: one, readinessProbe: {tcpSocket: {port: 80}}"}).Converges().Has("Fields were cleared", "httpGet")
		probe := theContainer + ".readinessProbe"
		w.Holds(theDeployment, probe+".httpGet", "null", probe+".tcpSocket.port", "80", probe+".periodSeconds", "7", theContainer+".workingDir", "/srv")
	})
}

// A port's number is its key. So the edited port is another item, with the name that the configured one needs.
func TestAHandEditedPortIsCleared(t *testing.T) {
	providertest.Each(t, families, func(w *workspace, f family) {
		configure(w, f, service("ports: "+listOf(dnsTCP, metrics))).Apply()
		w.EditAs("kubectl-edit", theService, `[{"op":"replace","path":"/spec/ports/1/port","value":9200}]`)
		w.Converges().Does(updates(f))
		w.Holds(theService, "spec.ports", listOf(dnsTCP, metrics))
	})
}

// A server-side apply refuses a field that the CRD lacks, so only a client-side one can lose it.
func TestAFieldArrivesOnceItsDefinitionHasIt(t *testing.T) {
	providertest.Each(t, []family{providertest.ClientSide}, func(w *workspace, f family) {
		defineGadget(w, false)
		configure(w, f, gadget("x", "{size: 1, colour: red}")).Converges().Has("Values were dropped", "spec.colour")
		defineGadget(w, true)
		w.Converges().Does(updates(f))
		w.Holds(theGadget, "spec.colour", "red")
	})
}

func TestAFieldThatItsDefinitionLosesIsDrift(t *testing.T) {
	providertest.Each(t, families, func(w *workspace, f family) {
		defineGadget(w, true)
		configure(w, f, gadget("x", "{size: 1, colour: red}")).Converges()
		version := w.Require(theGadget).ResourceVersion()
		defineGadget(w, false)
		w.Holds(theGadget, "spec.colour", "null", "metadata.resourceVersion", version)
		w.Plan().Does(updates(f)).Has("spec.colour")
	})
}

func TestAnAggregatedRoleSettlesAndTakesALabel(t *testing.T) {
	const theRole = "rbac.authorization.k8s.io/v1 ClusterRole @ns"
	role := func(labels string) string {
		return `{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: "@ns", labels: ` + labels + `},
  aggregationRule: {clusterRoleSelectors: [{matchLabels: {part-of: "@ns"}}]}, rules: []}`
	}
	providertest.Each(t, families, func(w *workspace, f family) {
		w.Put(`{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: "@ns-part", labels: {part-of: "@ns"}},
  rules: [{apiGroups: [""], resources: [pods], verbs: [get]}]}`)
		configure(w, f, role("{first: one}")).Apply()
		w.Await(theRole, func(live object.Object) bool { return len(live.List("rules")) == 1 })
		w.Settles()
		configure(w, f, role("{first: one, second: two}")).Converges()
		w.Holds(theRole, "metadata.labels.second", "two", "rules[0].resources", `["pods"]`)
	})
}

// Verifying a write that matches is free.
func TestAnOrdinaryEditCostsNoFurtherRequest(t *testing.T) {
	providertest.Each(t, families, func(w *workspace, f family) {
		// The requests of a wait depend on how fast the controller is.
		noWait := "wait_for_rollout = false"
		if f == providertest.Manifest {
			noWait = ""
		}
		const defaultsAndSpellings = `, resources: {limits: {cpu: "0.5"}}, stdin: false, ports: [{containerPort: 80}], env: `
		configure(w, f, app{container: "image: one" + defaultsAndSpellings + listOf(envA, envB)}, noWait).Apply()
		w.Await(theDeployment, func(live object.Object) bool { return live.Field("status", "observedGeneration") != nil })
		w.Requests()
		configure(w, f, app{container: "image: two" + defaultsAndSpellings + listOf(envA)}, noWait).Apply()
		same(w, "the number of writes of an edit", writes(w), 1)
		// A refresh, a read and a write, and the one request by which each apply knows its cluster.
		same(w, "the number of requests of an edit and its plan", len(w.Last), 3+1)
		w.Holds(theDeployment, theImage, "two", theEnv, listOf(envA))
		w.Settles()
		same(w, "the number of requests of an empty plan", len(w.Last), 1)
	})
}

func TestAnAccountChangesUnderEitherName(t *testing.T) {
	providertest.Each(t, families, func(w *workspace, f family) {
		configure(w, f, app{container: "image: one", pod: "serviceAccount: admin"}).Apply()
		configure(w, f, app{container: "image: one", pod: "serviceAccount: limited"}).Converges()
		w.Holds(theDeployment, thePod+".serviceAccountName", "limited")

		w.EditAs("kubectl-set", theDeployment, `{"spec":{"template":{"spec":{"serviceAccountName":"admin"}}}}`)
		w.Converges().Does(updates(f))
		w.Holds(theDeployment, thePod+".serviceAccountName", "limited")

		configure(w, f, app{container: "image: one", pod: "serviceAccountName: admin"}).Apply()
		configure(w, f, app{container: "image: one", pod: `serviceAccountName: ""`}).Converges()
		w.Holds(theDeployment, thePod+".serviceAccountName", "null")
	})
}

// In a selector, {} means all and null means none.
func TestAnEmptiedMappingOfACustomResourceIsNotNull(t *testing.T) {
	providertest.Each(t, families, func(w *workspace, f family) {
		w.Put(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: "gadgets.@ns.example.com"}, spec: {
  group: "@ns.example.com", scope: Namespaced, names: {kind: Gadget, plural: gadgets},
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}`)
		configure(w, f, gadget("x", "{size: 1, selector: {team: a}}")).Apply()
		configure(w, f, gadget("x", "{size: 1, selector: {}}")).Converges()
		w.Holds(theGadget, "spec.selector", "{}")
	})
}

func TestAKeyThatKubectlApplyAddedSurvivesAnEdit(t *testing.T) {
	providertest.Each(t, families, func(w *workspace, f family) {
		body := func(data string) string {
			return `{apiVersion: v1, kind: ConfigMap, metadata: {name: x, namespace: "@ns"}, data: ` + data + `}`
		}
		configure(w, f, body("{key: one, old: one}")).Apply()
		theirs := w.Object(body("{key: one, old: one, extra: theirs}"))
		theirs.Set(string(object.JSON(theirs)), "metadata", "annotations", object.LastApplied)
		w.EditAs("kubectl-client-side-apply", "v1 ConfigMap x", string(object.JSON(theirs)))
		w.Settles()
		configure(w, f, body("{key: two}")).Converges()
		w.Holds("v1 ConfigMap x", "data", `{"extra":"theirs","key":"two"}`)
	})
}
