package lifecycle_test

import (
	"context"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/kubetest"
	"github.com/kubemux/terraform-provider-kubemux/internal/dev/providertest"
	"github.com/kubemux/terraform-provider-kubemux/internal/dev/testcluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// The truth tests hold two promises: an empty plan is true, and a plan comes true.

const (
	theService   = "v1 Service x"
	theGadget    = "@ns.example.com/v1 Gadget x"
	thePod       = "spec.template.spec"
	theContainer = thePod + ".containers[0]"
	theEnv       = theContainer + ".env"

	envA = `{"name":"A","value":"a"}`
	envB = `{"name":"B","value":"b"}`
	// addEnvB is a JSON patch.
	addEnvB = `[{"op":"add","path":"/spec/template/spec/containers/0/env/-","value":` + envB + `}]`
)

var serverSideFamilies = []family{providertest.ServerSide, providertest.Manifest, providertest.Bundle}

// app is a Deployment. Each field holds further entries of a YAML flow mapping.
type app struct{ spec, pod, container string }

// String returns the YAML. The Deployment is paused, which spares the cluster its pods.
func (a app) String() string {
	return fmt.Sprintf(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: x, namespace: "@ns"}, spec: {
  paused: true, selector: {matchLabels: {app: x}},
  template: {metadata: {labels: {app: x}}, spec: {containers: [{name: app, %s}], %s}}, %s}}`, a.container, a.pod, a.spec)
}

func appWithEnv(image string, variables ...string) app {
	return app{container: "image: " + image + ", env: " + listOf(variables...)}
}

func listOf(items ...string) string { return "[" + strings.Join(items, ",") + "]" }

func service(spec string) string {
	return `{apiVersion: v1, kind: Service, metadata: {name: x, namespace: "@ns"}, spec: {` + spec + `}}`
}

func gadget(name, spec string) string {
	return `{apiVersion: "@ns.example.com/v1", kind: Gadget, metadata: {name: ` + name + `, namespace: "@ns"}, spec: ` + spec + `}`
}

// configure makes a body the whole configuration, as the resource x.
func configure(w *workspace, f family, body any, arguments ...string) *workspace {
	return w.Config(f.Resource("x", fmt.Sprint(body), arguments...))
}

func updates(f family) actions { return actions{f.Address("x"): providertest.Update} }

// ignoring returns the argument with which a family leaves a field to others.
func ignoring(f family, path string) string {
	if f == providertest.Manifest {
		return fmt.Sprintf("computed_fields = [%q]", path)
	}
	return fmt.Sprintf("ignore_fields = [%q]", path)
}

// madeByKubectl creates an object as kubectl apply does.
func madeByKubectl(w *workspace, body app) {
	o := w.Object(body.String())
	o.Set(string(object.JSON(o)), "metadata", "annotations", object.LastApplied)
	w.Create("kubectl-client-side-apply", o)
}

// takeOver readies the first apply over the Deployment. Only kubernetes_manifest needs an import.
func takeOver(w *workspace, f family) {
	if f == providertest.Manifest {
		w.Import(f.Address("x"), "apps/v1//Deployment//x//@ns")
	}
}

// awaitDryRun returns once the server would create a body in a form that meets a condition.
// A new webhook or schema takes effect a moment after it is stored.
func awaitDryRun(w *workspace, body string, holds func(object.Object) bool) {
	probe := w.Object(body)
	probe.Set("probe", "metadata", "name")
	collection := kubetest.Must(w.Cluster.Client.Resource(probe.Ref()))(w.T)
	w.Check(testcluster.Eventually(w.T.Context(), func(ctx context.Context) (bool, error) {
		made, err := collection.Create(ctx, &unstructured.Unstructured{Object: probe.Copy()}, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
		return err == nil && holds(made.Object), nil
	}))
}

// defineGadget serves the kind Gadget, whose spec has a size and perhaps a colour.
func defineGadget(w *workspace, hasColour bool) {
	fields := "size: {type: integer}"
	if hasColour {
		fields += ", colour: {type: string}"
	}
	w.Put(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: "gadgets.@ns.example.com"}, spec: {
  group: "@ns.example.com", scope: Namespaced, names: {kind: Gadget, plural: gadgets},
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {
    type: object, properties: {spec: {type: object, properties: {` + fields + `}}}}}}]}}`)
	awaitDryRun(w, gadget("probe", "{size: 1, colour: red}"), func(made object.Object) bool {
		return (made.Field("spec", "colour") != nil) == hasColour
	})
}

// injectSidecars starts a webhook that mutates the namespace's Deployments.
func injectSidecars(w *workspace) {
	hook := httptest.NewTLSServer(http.HandlerFunc(func(reply http.ResponseWriter, r *http.Request) {
		data, _ := io.ReadAll(r.Body)
		review, _ := object.FromJSON(data)
		admitted := review.Map("request", "object")
		mutate(admitted)
		patch := []any{map[string]any{"op": "replace", "path": "/spec", "value": admitted["spec"]}}
		review.Set(map[string]any{
			"uid": review.String("request", "uid"), "allowed": true, "patchType": "JSONPatch", "patch": object.JSON(patch),
		}, "response")
		_, _ = reply.Write(object.JSON(review))
	}))
	w.T.Cleanup(hook.Close)
	authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: hook.Certificate().Raw})
	w.Put(fmt.Sprintf(`{apiVersion: admissionregistration.k8s.io/v1, kind: MutatingWebhookConfiguration, metadata: {name: "@ns"}, webhooks: [{
  name: inject.example.com, admissionReviewVersions: [v1], sideEffects: None, clientConfig: {url: %q, caBundle: %s},
  namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: "@ns"}},
  rules: [{apiGroups: [apps], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [deployments]}]}]}`, hook.URL, object.JSON(authority)))
	awaitDryRun(w, app{container: "image: one"}.String(), func(made object.Object) bool {
		return len(made.List("spec", "template", "spec", "containers")) == 2
	})
}

// mutate moves the first image to a mirror, adds a sidecar, and drops the pod's hostname and hostUsers.
func mutate(deployment object.Object) {
	pod := deployment.Map("spec", "template", "spec")
	first := pod.Maps("containers")[0]
	first["image"] = "mirror/" + strings.TrimPrefix(first.String("image"), "mirror/")
	if len(pod.List("containers")) == 1 {
		pod["containers"] = append(pod.List("containers"), map[string]any{"name": "sidecar", "image": "proxy"})
	}
	delete(pod, "hostname")
	delete(pod, "hostUsers")
}

// autoscaleToFour writes the Deployment's scale as the horizontal pod autoscaler does.
func autoscaleToFour(w *workspace) {
	w.EditAs("kube-controller-manager", theDeployment, `{"spec":{"replicas":4}}`, "scale")
}
