package lifecycle_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/providertest"
)

func TestARenamedNamespaceFailsThePlan(t *testing.T) {
	eachClaimant(t, namespaceClaimants(), func(w *workspace, old claimant) {
		w.Config(old.block("old")).Apply()
		w.Put(claimIn("@ns-extra", ""))
		kept := keeps(w, theExtraNamespace, theInnerClaim)
		for _, next := range namespaceClaimants() {
			w.Config(next.block("new")).Fails().Has(dataRefusal, "Namespace @ns-extra", "from = "+old.resourceType+".OLD", "KUBEMUX_ALLOW_DELETE=Namespace/@ns-extra")
		}
		w.Config(old.block("new")).Fails().Has("moved {", "to   = "+old.resourceType+".NEW")
		kept()

		w.Move(old.address("old"), old.address("new"))
		w.Converges().Does(actions{})
		kept()
	})
}

func TestEachKindThatHoldsDataFailsARename(t *testing.T) {
	statefulSet := func(whenDeleted string) string {
		return `{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: x, namespace: "@ns"}, spec: {replicas: 0, selector: {matchLabels: {a: b}},
  persistentVolumeClaimRetentionPolicy: {whenDeleted: ` + whenDeleted + `},
  template: {metadata: {labels: {a: b}}, spec: {containers: [{name: app, image: app}]}}}}`
	}
	t.Parallel()
	for name, c := range map[string]struct {
		body      string
		holdsData bool
	}{
		"a claim":                               {claimIn("@ns", ""), true},
		"a custom resource":                     {widgetWith(`namespace: "@ns"`), true},
		"a load balancer":                       {service("type: LoadBalancer, ports: [{port: 80}]"), true},
		"another Service":                       {service("ports: [{port: 80}]"), false},
		"a StatefulSet that deletes its claims": {statefulSet("Delete"), true},
		"another StatefulSet":                   {statefulSet("Retain"), false},
	} {
		t.Run(name, func(t *testing.T) {
			w := providertest.New(t)
			w.Put(widgetDefinition("Namespaced"))
			w.Config(providertest.ClientSide.Resource("old", c.body)).Apply()
			plan := w.Config(providertest.ClientSide.Resource("new", c.body)).TryPlan()
			if c.holdsData {
				plan.Failed().Has(dataRefusal)
			} else {
				plan.Succeeded().Has(renameWarning)
			}
		})
	}
}

func TestARenamedCRDKeepsItsObjects(t *testing.T) {
	providertest.Each(t, families, func(w *workspace, f family) {
		w.Config(f.Resource("m", widgetDefinition("Namespaced"))).Apply()
		awaitWidgets(w.Scope)
		w.Put(widgetWith(`namespace: "@ns"`))
		kept := keeps(w, theWidgetDefinition, theWidget)
		// Which half of a rename is planned first goes by the names.
		for _, name := range []string{"a", "z"} {
			w.Config(f.Resource(name, widgetDefinition("Namespaced"))).Fails().Has(dataRefusal, "CustomResourceDefinition widgets.@ns.example.com")
		}
		kept()
	})
}

func TestAClaimMovesBetweenASingleResourceAndABundle(t *testing.T) {
	w := providertest.New(t)
	claim := claimIn("@ns", "")
	single := providertest.ClientSide.Resource("data", claim)
	const prunes = `also_prune = ["PersistentVolumeClaim"]`
	without := providertest.Bundle.Resource("b", plainMap("x"), prunes)
	with := providertest.Bundle.Resource("b", providertest.Documents(plainMap("x"), claim), prunes)
	w.Config(single, without).Apply()
	kept := keeps(w, theClaim)

	w.Config(with).Fails().Has(dataRefusal, "PersistentVolumeClaim @ns/data", "removed {", "destroy = false")
	w.Forget(providertest.ClientSide.Address("data"))
	w.Converges()
	kept()

	const rule = "rule {\n    kind       = \"PersistentVolumeClaim\"\n    name       = \"data\"\n    apply_only = true\n  }"
	w.Config(single, without).Fails().Has(dataRefusal, rule)
	w.Config(single, providertest.Bundle.Resource("b", plainMap("x"), prunes, rule)).Apply().Lacks("matches no object")
	kept()
}

func TestAClaimThatBothHoldMayLeaveOne(t *testing.T) {
	w := providertest.New(t)
	single := providertest.ClientSide.Resource("data", claimIn("@ns", ""))
	w.Config(single).Apply()
	kept := keeps(w, theClaim)
	w.Config(single, bundleOf("b", claimIn("@ns", ""))).Apply()
	w.Config(bundleOf("b", claimIn("@ns", ""))).Converges()
	kept()
}

func TestANamespaceThatAnotherResourceDeclaresIsNotRemoved(t *testing.T) {
	eachClaimant(t, namespaceClaimants(), func(w *workspace, staying claimant) {
		w.Config(staying.block("a")).Apply()
		kept := keeps(w, theExtraNamespace)
		// The framework plans the first resource at rest, and the shortcut the others.
		others := providertest.ClientSide.Resource("m", plainMap("m")) + "\n" + providertest.Manifest.Resource("n", plainMap("n"))
		w.Config(others, staying.block("a"), providertest.ClientSide.Resource("second", extraNamespace)).Apply()
		result := w.Config(others, staying.block("a")).Run()
		if staying.resourceType == providertest.Bundle.Type {
			result.Succeeded()
		} else {
			result.Failed().Has(dataRefusal, "still manages it", "removed {")
		}
		kept()
	})
}

func TestTwoBundlesThatShareDataAreNotBothRenamed(t *testing.T) {
	w := providertest.New(t)
	claim := claimIn("@ns", "")
	w.Config(bundleOf("a", claim), bundleOf("b", claim)).Apply()
	w.Converges()
	kept := keeps(w, theClaim)
	w.Config(bundleOf("c", claim), bundleOf("d", claim)).Fails().Has(dataRefusal)
	// One lets go without deleting, which leaves the delete to the other.
	w.Config(bundleOf("a", plainMap("x")), bundleOf("d", claim)).Fails().Has(dataRefusal)
	w.Config(bundleOf("a", claim), bundleOf("d", claim)).Converges()
	kept()
}

func TestAShiftedCountFailsThePlan(t *testing.T) {
	providertest.Each(t, singles, func(w *workspace, f family) {
		item := func(index int, name string) string {
			return f.Resource(fmt.Sprint("item", index), `{apiVersion: v1, kind: Namespace, metadata: {name: "@ns-`+name+`"}}`)
		}
		w.Config(item(0, "a"), item(1, "b"), item(2, "c")).Apply()
		kept := keeps(w, "v1 Namespace @ns-b", "v1 Namespace @ns-c")
		w.Config(item(0, "b"), item(1, "c")).Fails().Has(dataRefusal, "Namespace @ns-b", "for_each")
		kept()
	})
}

func TestARenameWithAnUnknownBodyFailsThePlan(t *testing.T) {
	providertest.Each(t, families, func(w *workspace, f family) {
		w.Config(f.Resource("old", extraNamespace)).Apply()
		kept := keeps(w, theExtraNamespace)
		for _, next := range families {
			w.Config(next.Resource("new", unknownNamespace)).Fails().Has(dataRefusal, "not known yet")
		}
		kept()
	})
}

const unknownNamespace = `{apiVersion: v1, kind: Namespace, metadata: {name: "${unknown("@ns-extra")}"}}`

func TestDataDoesNotMoveIntoOrOutOfAnUnknownBody(t *testing.T) {
	w := providertest.New(t)
	single := providertest.ClientSide.Resource("single", extraNamespace)
	widget := widgetWith(`namespace: "@ns"`)
	w.Put(widgetDefinition("Namespaced"))
	w.Config(single, bundleOf("b", plainMap("x"), widget)).Apply()
	kept := keeps(w, theExtraNamespace, theWidget)
	unknownMap := configMap("x", `{key: ${unknown("two")}}`)
	w.Config(bundleOf("b", plainMap("x"), widget, unknownNamespace)).Fails().Has(dataRefusal, "Namespace @ns-extra")
	w.Config(single, bundleOf("b", unknownMap), providertest.ClientSide.Resource("widget", widget)).Fails().Has(dataRefusal, "Widget @ns/x")
	w.Config(single, bundleOf("b", unknownMap, widget)).Converges()
	kept()
}

func TestDataIsNotLeftBehindByAPartlyUnknownRename(t *testing.T) {
	w := providertest.New(t)
	w.Config(providertest.Manifest.Resource("x", claimIn("@ns", ""))).Apply()
	kept := keeps(w, theClaim)
	renamed := `resource "kubernetes_manifest" "x" {
		manifest = { apiVersion = "v1", kind = "PersistentVolumeClaim", metadata = { name = "other", namespace = unknown("@ns") } }
	}`
	w.Config(renamed, providertest.ClientSide.Resource("heir", claimIn("@ns", ""))).TryPlan().Failed().Has(dataRefusal)
	kept()
}

func TestANamespaceIsNotDeletedUnderAStatefulSetsClaims(t *testing.T) {
	w := providertest.New(t)
	database := providertest.ClientSide.Resource("db", `{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db, namespace: "@ns-extra"}, spec: {
  replicas: 0, selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: app, image: app}]}},
  volumeClaimTemplates: [{metadata: {name: d}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]}}`)
	w.Config(providertest.ClientSide.Resource("namespace", extraNamespace), database).Apply()
	w.Config(database).Fails().Has(dataRefusal, "and with it StatefulSet @ns-extra/db")
}

func TestTheAdviceFitsTheTwoTypes(t *testing.T) {
	w := providertest.New(t)
	typed := namespaceClaimants()[0]
	w.Config(strings.Replace(typed.block("old"), "_v1", "", 1)).Apply()
	w.Config(typed.block("new")).Fails().Has("from = kubernetes_namespace.OLD", "to   = kubernetes_namespace_v1.NEW")
	w.Move("kubernetes_namespace.old", providertest.Manifest.Address("old"))
	w.Fails().Has("removed {", "an import block")
}

func TestAContainerIsNotDeletedUnderWantedData(t *testing.T) {
	providertest.Each(t, singles, func(w *workspace, f family) {
		namespace, definition := f.Resource("namespace", extraNamespace), f.Resource("crd", widgetDefinition("Namespaced"))
		claim, widget := bundleOf("claim", claimIn("@ns-extra", "")), f.Resource("widget", widgetWith(`namespace: "@ns"`))
		w.Config(namespace, definition, claim, widget).Apply()
		kept := keeps(w, theInnerClaim, theWidget)
		w.Config(definition, claim, widget).Fails().Has(dataRefusal, "and with it PersistentVolumeClaim @ns-extra/data", "only renamed, add a moved block")
		w.Config(namespace, claim, widget).Fails().Has(dataRefusal, "and with it Widget @ns/x")
		kept()
		w.Config(definition, widget).Apply()
		w.Gone(theExtraNamespace)
	})
}

func TestAllowDeleteLetsOneRunThrough(t *testing.T) {
	w := alone(t)
	f := providertest.ClientSide
	w.Config(f.Resource("old", extraNamespace), f.Resource("old_claim", claimIn("@ns", ""))).Apply()
	w.Config(f.Resource("new", extraNamespace), f.Resource("new_claim", claimIn("@ns", "")))

	t.Setenv("KUBEMUX_ALLOW_DELETE", "true")
	w.TryPlan().Failed().Has(`KUBEMUX_ALLOW_DELETE holds "true"`)
	t.Setenv("KUBEMUX_ALLOW_DELETE", w.Expand("Namespace/@ns-extra,PersistentVolumeClaim/other/data"))
	w.TryPlan().Failed().Has("KUBEMUX_ALLOW_DELETE=PersistentVolumeClaim/@ns/data").Lacks("=Namespace/")
	for _, allowed := range []string{"all", "Namespace/@ns-extra, PersistentVolumeClaim/@ns/data"} {
		t.Setenv("KUBEMUX_ALLOW_DELETE", w.Expand(allowed))
		w.Plan().Has(renameWarning+"Namespace @ns-extra", renameWarning+"PersistentVolumeClaim @ns/data")
	}
}

func TestDataStaysIfTheClaimThatAPlanCountedOnGoes(t *testing.T) {
	w := providertest.New(t)
	claim := claimIn("@ns", "")
	other := providertest.In(w.Scope)
	other.Config(bundleOf("other", claim)).Apply()
	w.Config(bundleOf("old", claim)).Apply()
	kept := keeps(w, theClaim)
	w.Config().RunSaved(func() { other.Destroy() }).Succeeded().Has("has let go of it since")
	kept()
}
