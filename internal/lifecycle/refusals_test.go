package lifecycle_test

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/providertest"
	"github.com/kubemux/terraform-provider-kubemux/internal/dev/testcluster"
)

var singleFamilies = []providertest.Family{providertest.ClientSide, providertest.ServerSide, providertest.Manifest}

const dryRunBlock = "provider \"kubernetes\" {\n dry_run = true\n}"

func TestUnknownFieldWarnsAtPlan(t *testing.T) {
	providertest.Each(t, []providertest.Family{providertest.ClientSide, providertest.Bundle}, func(w *providertest.Workspace, f providertest.Family) {
		pod := func(field string) string {
			return "{apiVersion: v1, kind: Pod, metadata: {name: x}, spec: {containers: [{name: a, image: b, " + field + ": {limits: {cpu: 1}}}]}}"
		}
		w.Config(f.Resource("x", pod("resorces"))).Plan().Has("Unknown field in Pod", "spec.containers[0].resorces")
		w.Config(f.Resource("x", pod("resources"))).Plan().Lacks("Unknown field")
	})
}

func TestDryRunWarnsOfRefusals(t *testing.T) {
	providertest.Each(t, bodyFamilies, func(w *providertest.Workspace, f providertest.Family) {
		good := f.Resource("x", providertest.ConfigMap("x", "{key: one}"))
		bad := f.Resource("x", providertest.ConfigMap("x", "{'a key': one}"))
		w.Config(bad).Plan().Lacks("dry run")
		w.Config(dryRunBlock, bad).Plan().Has("The dry run of ConfigMap", "a valid config key")
		w.Config(dryRunBlock, good).Plan().Lacks("dry run")
		w.Config(dryRunBlock,
			f.Resource("a", "{apiVersion: v1, kind: ConfigMap, metadata: {name: x, namespace: still-to-come}}"),
			f.Resource("b", "{apiVersion: still.to.come/v1, kind: Thing, metadata: {name: x}}")).Plan().Lacks("dry run")
		w.Gone("v1 ConfigMap x")

		w.Config(dryRunBlock, good).Converges()
		version := w.Require("v1 ConfigMap x").ResourceVersion()
		w.Config(dryRunBlock, bad).Plan().Has("The dry run of ConfigMap", "a valid config key")
		w.Config(dryRunBlock, f.Resource("x", providertest.ConfigMap("x", "{key: two}"))).Plan().Lacks("dry run")
		same(w, "resourceVersion", w.Require("v1 ConfigMap x").ResourceVersion(), version)
	})
}

func TestReplaceOnImmutableOfOneObject(t *testing.T) {
	providertest.Each(t, singleFamilies, func(w *providertest.Workspace, f providertest.Family) {
		binding := func(role, label string) string {
			return f.Resource("x", "{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, "+
				"metadata: {name: x, namespace: "+w.Namespace+", labels: {a: "+label+"}}, "+
				"roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "+role+"}}", "replace_on_immutable = true")
		}
		const name = "rbac.authorization.k8s.io/v1 RoleBinding x"
		w.Config(dryRunBlock, binding("view", "one")).Converges()
		uid := w.UID(name)
		w.Config(dryRunBlock, binding("view", "two")).Converges().Does(providertest.Actions{f.Address("x"): providertest.Update})
		w.Config(binding("edit", "'not a label'")).Fails()
		same(w, "UID", w.UID(name), uid)
		w.Config(dryRunBlock, binding("edit", "two")).Converges().Does(providertest.Actions{f.Address("x"): providertest.Replace}).Lacks("dry run")
		same(w, "role", w.Require(name).String("roleRef", "name"), "edit")
	})
}

func TestDeleteCountsContents(t *testing.T) {
	providertest.Each(t, bodyFamilies, func(w *providertest.Workspace, f providertest.Family) {
		inner := w.Namespace + "-inner"
		group := w.Namespace + ".example.com"
		crd := "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: things." + group + "}, " +
			"spec: {group: " + group + ", scope: Namespaced, names: {kind: Thing, plural: things}, " +
			"versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}}"
		var despiteObjects string
		if f == providertest.Bundle {
			despiteObjects = `also_prune = ["CustomResourceDefinition"]`
		}
		w.Config(f.Resource("crd", crd, despiteObjects), f.Resource("ns", "{apiVersion: v1, kind: Namespace, metadata: {name: "+inner+"}}")).Apply()
		for _, name := range strings.Fields("a b c") {
			w.Put("{apiVersion: v1, kind: Secret, metadata: {name: " + name + ", namespace: " + inner + "}}")
			w.Put("{apiVersion: " + group + "/v1, kind: Thing, metadata: {name: " + name + ", namespace: " + w.Namespace + "}}")
		}
		w.Plan().Lacks("also deletes")
		w.Config().Plan().Has("things."+group+" also deletes 3 objects", inner+" also deletes at least", "Secret: 3")
		if f.Type == providertest.ClientSide.Type {
			w.Config(f.Resource("crd", crd+" # edited", "force_new = true")).Plan().Has("also deletes 3 objects")
		}
	})
}

func TestTypedNamespaceCountsContents(t *testing.T) {
	w := providertest.New(t)
	inner := w.Namespace + "-inner"
	w.Config("resource \"kubernetes_namespace_v1\" \"x\" {\n metadata { name = \"" + inner + "\" }\n}").Apply()
	w.Put("{apiVersion: v1, kind: Secret, metadata: {name: a, namespace: " + inner + "}}")
	w.Config().Plan().Has(inner+" also deletes at least", "Secret: 1")

	w.Proxy().Inject(func(r *http.Request) testcluster.Fault {
		if strings.HasSuffix(r.URL.Path, "/secrets") {
			return testcluster.Refuse(http.StatusForbidden, "")
		}
		return nil
	})
	w.Config().Plan().Has("Secret: not counted, since these credentials may not read them")
}

func TestDryRunHidesSensitiveFields(t *testing.T) {
	providertest.Each(t, []providertest.Family{providertest.ClientSide, providertest.Bundle}, func(w *providertest.Workspace, f providertest.Family) {
		body := "{apiVersion: v1, kind: ConfigMap, metadata: {name: x, labels: {a: 'open sesame'}}}"
		warnings := w.Config(dryRunBlock, f.Resource("x", body, `sensitive_fields = ["metadata.labels.a"]`)).Plan().Has("The dry run of").Warnings
		if strings.Contains(warnings, "sesame") {
			w.Check(errors.New("a warning shows the value: " + warnings))
		}
	})
}

func TestDryRunOfATypedResource(t *testing.T) {
	w := providertest.New(t)
	service := func(name, port string) string {
		return fmt.Sprintf(`resource "kubernetes_service_v1" "x" {
			metadata {
				%s = "x"
				namespace = %q
			}
			spec {
				port {
					port = 80
					target_port = %q
				}
			}
		}`, name, w.Namespace, port)
	}
	w.Config(dryRunBlock, service("name", "not a port")).Plan().Has("The dry run of Service", "targetPort")
	w.Config(dryRunBlock, service("generate_name", "http")).Plan().Lacks("dry run")
	w.WroteNothing()
	w.Config(dryRunBlock, service("name", "http")).Converges().Lacks("dry run")
	w.Config(dryRunBlock, service("name", "not a port")).Plan().Has("The dry run of Service", "targetPort")
	w.Config(dryRunBlock, service("name", "web")).Plan().Lacks("dry run")
	w.Holds("v1 Service x", "spec.ports.0.targetPort", "http")
}

func TestAValueThatCannotBeDecodedIsNoOutage(t *testing.T) {
	providertest.Each(t, families, func(w *workspace, f family) {
		configure(w, f, plainSecret("x")).Apply()
		broken := `{apiVersion: v1, kind: Secret, metadata: {name: x, namespace: "@ns"}, data: {key: "not base64!"}}`
		configure(w, f, broken).Fails().Has("The cluster rejected the request", "base64").Lacks("tried")

		w.Destroy()
		configure(w, f, app{container: "image: one, resources: {limits: {cpu: much}}"}).Fails().Has("quantities must match").Lacks("tried")
	})
}
