package lifecycle_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/providertest"
	"github.com/kubemux/terraform-provider-kubemux/internal/dev/testcluster"
)

// withOperator applies a bundle with a Namespace, a CRD, a ConfigMap and a Widget of its own.
func withOperator(w *workspace, arguments ...string) {
	own := `{apiVersion: "@ns.example.com/v1", kind: Widget, metadata: {name: own, namespace: "@ns-extra"}}`
	body := providertest.Documents(extraNamespace, widgetDefinition("Namespaced"), plainMap("x"), own)
	w.Config(providertest.Bundle.Resource("operator", body, arguments...)).Converges()
}

const theOwnWidget = "@ns.example.com/v1 Widget @ns-extra/own"

func TestADestroyedBundleKeepsACRDThatHasOthersObjects(t *testing.T) {
	w := providertest.New(t)
	withOperator(w)
	w.Put(widgetWith(`namespace: "@ns"`))
	kept := keeps(w, theWidgetDefinition, theWidget)
	const reason = "deleting it would also delete Widget @ns/x"
	w.Config().Plan().Has("forget CustomResourceDefinition widgets.@ns.example.com (it stays in the cluster: "+reason, "delete Namespace @ns-extra")
	w.Apply().Has("CustomResourceDefinition widgets.@ns.example.com: " + reason)
	kept()
	w.Gone(theExtraNamespace, theConfigMap, theOwnWidget)
	w.Holds(theWidgetDefinition, "metadata.annotations", "null")
}

func TestADestroyedBundleKeepsANamespaceThatIsNotItsToLose(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ before, after, reason string }{
		"adopted":               {before: extraNamespace, reason: "it was there before this bundle"},
		"with another's claim":  {after: claimIn("@ns-extra", ""), reason: "also delete PersistentVolumeClaim @ns-extra/data"},
		"with another's Widget": {after: widgetWith(`namespace: "@ns-extra"`), reason: "also delete Widget @ns-extra/x"},
	} {
		t.Run(name, func(t *testing.T) {
			w := providertest.New(t)
			w.Put(c.before)
			withOperator(w)
			w.Put(c.after)
			kept := keeps(w, theExtraNamespace)
			w.Config().Plan().Has("forget Namespace @ns-extra", c.reason)
			w.Apply().Has("Object was not deleted", "Namespace @ns-extra: ")
			kept()
			w.Gone(theConfigMap)
		})
	}
}

func TestAlsoPruneDeletesWhatADestroyWouldKeep(t *testing.T) {
	w := providertest.New(t)
	w.Put(extraNamespace)
	withOperator(w, `also_prune = ["Namespace", "CustomResourceDefinition"]`)
	w.Put(providertest.Documents(claimIn("@ns-extra", ""), widgetWith(`namespace: "@ns"`)))
	w.Destroy().Lacks("stays in the cluster")
	w.Gone(theExtraNamespace, theWidgetDefinition)
}

func TestAnOrdinaryDestroyLeavesNothing(t *testing.T) {
	w := providertest.New(t)
	operator := bundleOf("operator", extraNamespace, widgetDefinition("Namespaced"), plainMap("x"), claimIn("@ns-extra", ""))
	user := providertest.ClientSide.Resource("user", widgetWith(`namespace: "@ns-extra"`), "depends_on = ["+bundleAddress("operator")+"]")
	second := providertest.Bundle.Resource("second", providertest.Documents(extraNamespace, plainMap("v")), "depends_on = ["+bundleAddress("operator")+"]")
	w.Config(operator, user, second).Converges()
	// The operator makes such objects, and Kubernetes collects them.
	w.Put(`{apiVersion: "@ns.example.com/v1", kind: Widget, metadata: {name: child, namespace: "@ns",
  ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: x, uid: ` + w.UID(theConfigMap) + `}]}}`)
	w.Destroy()
	w.Gone(theExtraNamespace, theWidgetDefinition, theConfigMap)
}

func TestTheLastBundleDeletesANamespaceThatTheFirstMade(t *testing.T) {
	w := providertest.New(t)
	first, second := bundleOf("first", extraNamespace), bundleOf("second", extraNamespace)
	w.Config(first).Apply()
	w.Config(first, second).Apply()
	w.Config(second).Converges()
	stays(w, theExtraNamespace)
	w.Destroy()
	w.Gone(theExtraNamespace)
}

func TestAnOperatorIsRemovedWhileItsResourcesAreStillConfigured(t *testing.T) {
	w := providertest.New(t)
	user := providertest.ClientSide.Resource("user", widgetWith(`namespace: "@ns-extra"`))
	w.Config(bundleOf("operator", extraNamespace, widgetDefinition("Namespaced")), user).Apply()
	kept := keeps(w, theExtraNamespace, "@ns.example.com/v1 Widget @ns-extra/x")
	w.Config(user).Converges()
	kept()
}

func TestACRDWhoseObjectsCannotBeListedStays(t *testing.T) {
	w := providertest.New(t)
	withOperator(w)
	w.Proxy().Inject(func(r *http.Request) testcluster.Fault {
		if strings.HasSuffix(r.URL.Path, "/v1/widgets") {
			return testcluster.Refuse(http.StatusForbidden, "")
		}
		return nil
	})
	w.Destroy().Has("could not be listed")
	stays(w, theWidgetDefinition, theExtraNamespace)
}

func TestAReplacedBundleKeepsWhatHoldsData(t *testing.T) {
	t.Parallel()
	for name, replace := range map[string]func(*workspace) providertest.Result{
		"-replace": func(w *workspace) providertest.Result { return w.RunReplacing(bundleAddress("operator")) },
		"taint": func(w *workspace) providertest.Result {
			w.Taint(bundleAddress("operator"))
			return w.Run()
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := providertest.New(t)
			withOperator(w)
			w.Put(widgetWith(`namespace: "@ns"`))
			kept := keeps(w, theExtraNamespace, theWidgetDefinition, theWidget, theOwnWidget)
			plain := w.UID(theConfigMap)
			replace(w).Succeeded().Does(actions{bundleAddress("operator"): providertest.Replace})
			kept()
			same(w, "whether the ConfigMap is new", w.UID(theConfigMap) != plain, true)
			w.Settles()

			w.Delete(theWidget)
			w.Destroy()
			w.Gone(theExtraNamespace, theWidgetDefinition)
		})
	}
}

func TestDataThatLeavesAFailedBundleWaitsForAPlan(t *testing.T) {
	w := providertest.New(t)
	w.Put(widgetDefinition("Namespaced"))
	widget := widgetWith(`namespace: "@ns"`)
	const refusedLast = `{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicy, metadata: {name: "@ns"}, spec: {}}`
	w.Config(bundleOf("b", plainMap("x"), widget, refusedLast)).Fails()
	kept := keeps(w, theWidget)
	single := providertest.ClientSide.Resource("widget", widget)
	w.Config(bundleOf("b", plainMap("x")), single).RunInOrder(bundleAddress("b"), providertest.ClientSide.Address("widget")).Succeeded()
	w.Converges()
	kept()
	w.Destroy()
	w.Gone(theWidget)
}

func TestArgoCDsSyncOptionKeepsAClaim(t *testing.T) {
	const option = "argocd.argoproj.io/sync-options"
	t.Parallel()
	for name, honor := range map[string]string{"honoured": `honor_annotations = ["argocd"]`, "by default": ""} {
		body := func(annotations string) string {
			return providertest.Bundle.Resource("b", providertest.Documents(extraNamespace, claimIn("@ns-extra", annotations)), honor)
		}
		t.Run(name+", in the document", func(t *testing.T) {
			w := providertest.New(t)
			w.Config(body(option + ": Delete=false")).Apply()
			kept := keeps(w, theInnerClaim, theExtraNamespace)
			w.RunReplacing(bundleAddress("b")).Succeeded()
			kept()
			w.SetPrivate(bundleAddress("b"), nil)
			w.NoRefresh = true
			w.Destroy()
			kept()
		})
		t.Run(name+", on the live object", func(t *testing.T) {
			w := providertest.New(t)
			w.Config(body("")).Apply()
			w.Edit(theInnerClaim, `{"metadata": {"annotations": {"`+option+`": "Validate=false, Delete=false"}}}`)
			kept := keeps(w, theInnerClaim, theExtraNamespace)
			w.Destroy().Has("forget PersistentVolumeClaim @ns-extra/data", "forget Namespace @ns-extra")
			kept()
		})
	}
}

func TestAHookLeavesAnotherResourcesObject(t *testing.T) {
	eachClaimant(t, allClaimants, func(w *workspace, h claimant) {
		w.Config(h.block("holder")).Apply()
		kept := keeps(w, theConfigMap)
		const hook = `{apiVersion: v1, kind: ConfigMap, data: {key: hook}, metadata: {name: x, namespace: "@ns",
  annotations: {helm.sh/hook: "pre-install,pre-delete", helm.sh/hook-delete-policy: "before-hook-creation,hook-succeeded"}}}`
		chart := providertest.Bundle.Resource("chart", providertest.Documents(hook, plainMap("v")), `honor_annotations = ["helm"]`)
		w.Config(h.block("holder"), chart).Converges().Has("The hook ConfigMap @ns/x was not applied")
		w.Config(h.block("holder")).Converges()
		kept()
		w.Holds(theConfigMap, "data.key", "one")
	})
}

func TestAHookJobDoesNotTakeASingleResourcesJob(t *testing.T) {
	w := providertest.New(t)
	const job = `{apiVersion: batch/v1, kind: Job, metadata: {name: x, namespace: "@ns", annotations: {helm.sh/hook: pre-install}},
  spec: {template: {spec: {restartPolicy: Never, containers: [{name: app, image: app}]}}}}`
	single := providertest.ClientSide.Resource("job", job)
	w.Config(single).Apply()
	kept := keeps(w, "batch/v1 Job x")
	chart := providertest.Bundle.Resource("chart", providertest.Documents(job, plainMap("v")), `honor_annotations = ["helm"]`)
	w.Config(single, chart).Fails().Has("A hook's name is taken", "Job @ns/x")
	kept()
}
