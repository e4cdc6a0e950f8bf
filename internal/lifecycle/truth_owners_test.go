package lifecycle_test

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"k8s.io/apimachinery/pkg/types"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/providertest"
	"github.com/kubemux/terraform-provider-kubemux/internal/dev/testcluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

func TestAPersonsListItemIsRemoved(t *testing.T) {
	providertest.Each(t, families, func(w *workspace, f family) {
		configure(w, f, appWithEnv("one", envA)).Apply()
		w.EditAs("kubectl-set", theDeployment, addEnvB)
		w.Converges().Does(updates(f))
		w.Holds(theDeployment, theEnv, listOf(envA))
	})
}

func TestAPersonsValueIsRepairedWithoutForce(t *testing.T) {
	providertest.Each(t, families, func(w *workspace, f family) {
		configure(w, f, service("type: ClusterIP, ports: "+listOf(metrics))).Apply()
		w.EditAs("kubectl-patch", theService, `{"spec":{"type":"NodePort"}}`)
		w.Converges().Does(updates(f)).Has("spec.type")
		w.Holds(theService, "spec.type", "ClusterIP", "spec.ports", listOf(metrics))
	})
}

// editAfterPlan lets a person patch the Deployment between the next plan and its apply.
func editAfterPlan(w *workspace, patch string) {
	proxy := w.Proxy()
	w.Requests()
	w.Plan()
	ofPlan := int64(len(w.Requests()))
	var count atomic.Int64
	proxy.Inject(func(r *http.Request) testcluster.Fault {
		if count.Add(1) != ofPlan+1 {
			return nil
		}
		_, err := w.Cluster.Client.Patch(r.Context(), "kubectl-edit", w.Ref(theDeployment), types.JSONPatchType, []byte(patch))
		if err != nil {
			w.T.Error(err)
		}
		return nil
	})
}

// A client-side apply knows no conflicts, as in kubectl.
func TestAPersonsValueThatThePlanDidNotShowIsAConflict(t *testing.T) {
	providertest.Each(t, serverSideFamilies, func(w *workspace, f family) {
		configure(w, f, appWithEnv("one", envA)).Apply()
		configure(w, f, appWithEnv("one", envA, envB))
		editAfterPlan(w, `[{"op":"replace","path":"/spec/template/spec/containers/0/image","value":"hotfix"}]`)
		w.Fails().Has("kubectl-edit", "plan again")
		w.Holds(theDeployment, theImage, "hotfix")

		w.Converges().Has(theImage)
		w.Holds(theDeployment, theImage, "one", theEnv, listOf(envA, envB))
	})
}

func TestAPersonsListItemThatThePlanDidNotShowWaitsForTheNext(t *testing.T) {
	providertest.Each(t, families, func(w *workspace, f family) {
		configure(w, f, appWithEnv("one", envA)).Apply()
		configure(w, f, appWithEnv("two", envA))
		editAfterPlan(w, addEnvB)
		w.Apply()
		w.Holds(theDeployment, theImage, "two", theEnv, listOf(envA, envB))

		w.Converges().Does(updates(f))
		w.Holds(theDeployment, theEnv, listOf(envA))
	})
}

func TestAControllersListItemIsNoDrift(t *testing.T) {
	providertest.Each(t, families, func(w *workspace, f family) {
		configure(w, f, appWithEnv("one", envA)).Apply()
		w.EditAs("reloader", theDeployment, addEnvB)
		w.Settles()
		configure(w, f, appWithEnv("two", envA)).Converges()
		w.Holds(theDeployment, theImage, "two", theEnv, listOf(envA, envB))
	})
}

func TestAControllersValueIsTakenOnlyByForce(t *testing.T) {
	providertest.Each(t, serverSideFamilies, func(w *workspace, f family) {
		body := app{container: "image: one", spec: "replicas: 1"}
		configure(w, f, body).Apply()
		autoscaleToFour(w)
		w.Fails().Has("kube-controller-manager", "force_conflicts")
		w.Holds(theDeployment, "spec.replicas", "4")
		configure(w, f, body, f.Force).Converges()
		w.Holds(theDeployment, "spec.replicas", "1")
	})
}

func TestARemovedFieldThatAControllerOwnsStaysWithAWarning(t *testing.T) {
	providertest.Each(t, families, func(w *workspace, f family) {
		configure(w, f, app{container: "image: one", spec: "replicas: 1"}).Apply()
		autoscaleToFour(w)
		configure(w, f, app{container: "image: one"}).Converges().Has("A removed field stays", "spec.replicas", "kube-controller-manager")
		w.Holds(theDeployment, "spec.replicas", "4")
	})
}

func TestIgnoredReplicasOutliveAnEdit(t *testing.T) {
	providertest.Each(t, families, func(w *workspace, f family) {
		ignore := ignoring(f, "spec.replicas")
		configure(w, f, app{container: "image: one", spec: "replicas: 1"}, ignore).Apply()
		autoscaleToFour(w)
		configure(w, f, app{container: "image: two", spec: "replicas: 1"}, ignore).Converges()
		w.Holds(theDeployment, theImage, "two", "spec.replicas", "4")
	})
}

func TestAWebhookAndAnAutoscalerKeepTheirFields(t *testing.T) {
	providertest.Each(t, families, func(w *workspace, f family) {
		const sidecar = thePod + ".containers[1]"
		injectSidecars(w)
		configure(w, f, appWithEnv("one", envA, envB)).Converges()
		autoscaleToFour(w)
		// The webhook would not put this back, so it shows that the sidecar was never removed.
		w.EditAs("mesh", theDeployment, `[{"op":"add","path":"/spec/template/spec/containers/1/workingDir","value":"/mesh"}]`)
		w.Settles()

		configure(w, f, appWithEnv("two", envA)).Converges().Has("Values were changed", theImage)
		w.Holds(theDeployment, theImage, "mirror/two", theEnv, listOf(envA), "spec.replicas", "4", sidecar+".workingDir", "/mesh")

		// This edit is refused at first, and so is made as a direct write.
		recreated := appWithEnv("two", envA)
		recreated.spec = "strategy: {type: Recreate}"
		configure(w, f, recreated).Converges().Lacks("Values were changed")
		w.Holds(theDeployment, theImage, "mirror/two", "spec.strategy.type", "Recreate", "spec.replicas", "4", sidecar+".workingDir", "/mesh")
	})
}

func TestAValueThatAdmissionDropsIsAWarning(t *testing.T) {
	providertest.Each(t, families, func(w *workspace, f family) {
		injectSidecars(w)
		configure(w, f, app{container: "image: one", pod: "hostname: web"}).Converges().Has("Values were dropped", thePod+".hostname")
	})
}

// kubectl apply --server-side writes under the default manager of kubectl_manifest, and not under a bundle's.
func TestWhatKubectlAppliesIsDriftOnlyUnderOurManager(t *testing.T) {
	t.Parallel()
	for name, each := range map[string]struct {
		theirs app
		path   string
	}{
		"a field":          {app{container: "image: one, workingDir: /srv", pod: "hostname: theirs"}, thePod + ".hostname"},
		"within an item":   {app{container: "image: one, workingDir: /srv, terminationMessagePath: theirs"}, theContainer + ".terminationMessagePath"},
		"a whole selector": {app{container: "image: one, workingDir: /srv", pod: "nodeSelector: {pool: theirs}"}, thePod + ".nodeSelector.pool"},
	} {
		t.Run(name, func(t *testing.T) {
			providertest.Each(t, []family{providertest.ServerSide, providertest.Bundle}, func(w *workspace, f family) {
				configure(w, f, app{container: "image: one, workingDir: /srv"}).Apply()
				_, err := w.Cluster.Client.Apply(w.T.Context(), "kubectl", w.Object(each.theirs.String()))
				w.Check(err)
				result := configure(w, f, app{container: "image: two"}).Converges()
				if f == providertest.ServerSide {
					result.Has(`"theirs"`, "Changed outside Terraform")
					same(w, "whether the field stays", strings.Contains(object.Text(w.Require(theDeployment)["spec"]), "theirs"), false)
					return
				}
				w.Holds(theDeployment, each.path, "theirs", theImage, "two", theContainer+".workingDir", "null")
				configure(w, f, app{container: "image: three"}).Converges()
				w.Holds(theDeployment, each.path, "theirs")
			})
		})
	}
}

// The server stores a null in a mapping of strings as "", and counts it as applied.
func TestAKeyWithoutAValueIsRemoved(t *testing.T) {
	providertest.Each(t, []family{providertest.ServerSide, providertest.Bundle}, func(w *workspace, f family) {
		configure(w, f, configMap("x", "{key: one, empty: null}")).Apply()
		w.Holds(theConfigMap, "data", `{"empty":"","key":"one"}`)
		configure(w, f, configMap("x", "{key: two}")).Converges()
		w.Holds(theConfigMap, "data", `{"key":"two"}`)
	})
}
