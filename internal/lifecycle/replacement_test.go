package lifecycle_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/dynamic"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/kubetest"
	"github.com/kubemux/terraform-provider-kubemux/internal/dev/providertest"
	"github.com/kubemux/terraform-provider-kubemux/internal/dev/testcluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// frozenMap is a resource for the immutable ConfigMap x, which is replaced when its value changes.
type frozenMap func(value string) string

func eachFrozenMap(t *testing.T, test func(*workspace, frozenMap)) {
	inFamily := func(f family, arguments ...string) frozenMap {
		return func(value string) string {
			return f.Resource("x", `{apiVersion: v1, kind: ConfigMap, metadata: {name: x, namespace: "@ns"}, immutable: true, data: {key: `+value+`}}`, arguments...)
		}
	}
	const replaces = "replace_on_immutable = true"
	t.Parallel()
	for name, block := range map[string]frozenMap{
		"manifest":             inFamily(providertest.Manifest),
		"client-side":          inFamily(providertest.ClientSide),
		"force_new":            inFamily(providertest.ClientSide, "force_new = true"),
		"replace_on_immutable": inFamily(providertest.ServerSide, replaces),
		"bundle":               inFamily(providertest.Bundle, replaces),
		"typed": func(value string) string {
			return fmt.Sprintf("resource \"kubernetes_config_map_v1\" \"x\" {\nmetadata {\nname = \"x\"\nnamespace = \"@ns\"\n}\nimmutable = true\ndata = { key = %q }\n}", value)
		},
	} {
		t.Run(name, func(t *testing.T) { test(providertest.New(t), block) })
	}
}

// awaitRefusal returns once the server refuses to create an object.
func awaitRefusal(w *workspace, body string) {
	w.T.Helper()
	probe := w.Object(body)
	w.Check(testcluster.Eventually(w.T.Context(), func(ctx context.Context) (bool, error) {
		_, err := collectionOf(w.Scope, probe).Create(ctx, &unstructured.Unstructured{Object: probe}, metav1.CreateOptions{DryRun: dryRunAll})
		return err != nil, nil
	}))
}

func denyTheValueDenied(w *workspace) {
	w.Put(`{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicy, metadata: {name: "@ns"}, spec: {
  matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [configmaps]}],
    namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: "@ns"}}},
  validations: [{expression: "!('key' in object.data) || object.data.key != 'denied'", message: "not that value"}]}}
---
{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicyBinding, metadata: {name: "@ns"}, spec: {policyName: "@ns", validationActions: [Deny]}}`)
	awaitRefusal(w, configMap("probe", "{key: denied}"))
}

func TestASuccessorThatIsDeniedFailsThePlan(t *testing.T) {
	eachFrozenMap(t, func(w *workspace, block frozenMap) {
		w.Config(block("one")).Apply()
		kept := keeps(w, theConfigMap)
		denyTheValueDenied(w)
		w.Config(block("denied")).TryPlan().Failed().Has("ConfigMap @ns/x", "nothing was deleted", "not that value")
		kept()
		w.Config(block("two")).Converges()
		w.Holds(theConfigMap, "data.key", "two")
	})
}

func TestASuccessorThatIsDeniedAfterThePlanLeavesNoHole(t *testing.T) {
	eachFrozenMap(t, func(w *workspace, block frozenMap) {
		w.Config(block("one")).Apply()
		w.Config(block("denied")).RunSaved(func() { denyTheValueDenied(w) }).Failed().Has("not that value")
		w.Holds(theConfigMap, "data.key", "one")
		w.Config(block("two")).Converges()
		w.Holds(theConfigMap, "data.key", "two")
		w.Destroy()
		w.Gone(theConfigMap)
	})
}

func TestTheReplacedObjectDoesNotCountAgainstAQuota(t *testing.T) {
	eachFrozenMap(t, func(w *workspace, block frozenMap) {
		w.Config(block("one")).Apply()
		w.Await("v1 ConfigMap kube-root-ca.crt", func(live object.Object) bool { return live != nil })
		w.Put(`{apiVersion: v1, kind: ResourceQuota, metadata: {name: full, namespace: "@ns"}, spec: {hard: {configmaps: "2"}}}`)
		w.Await("v1 ResourceQuota full", func(live object.Object) bool { return live.String("status", "used", "configmaps") == "2" })
		awaitRefusal(w, plainMap("probe"))
		w.Config(block("two")).Converges()
		w.Holds(theConfigMap, "data.key", "two")
	})
}

func TestAPlanThatMayOnlyReadStillPlansAReplacement(t *testing.T) {
	w := providertest.New(t)
	forced := func(value string) string {
		return providertest.ClientSide.Resource("x", configMap("x", "{key: "+value+"}"), "force_new = true")
	}
	w.Config(forced("one")).Apply()
	grant(w, "get, list")
	w.Config(forced("two")).Plan().Does(actions{providertest.ClientSide.Address("x"): providertest.Replace})
	// Such a user could delete the object, and not make it again.
	grant(w, "get, list, patch, delete")
	w.TryPlan().Failed().Has("cannot create resource")
}

// grant makes the provider a new user, who has some verbs on the ConfigMaps of the test's namespace.
func grant(w *workspace, verbs string) {
	w.T.Helper()
	user := w.Cluster.NewUser()
	w.Put(fmt.Sprintf(`{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: %[1]s, namespace: "@ns"},
  rules: [{apiGroups: [""], resources: [configmaps], verbs: [%[2]s]}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: %[1]s, namespace: "@ns"},
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: %[1]s}, subjects: [{kind: User, name: %[1]s}]}`, user.Name, verbs))
	w.Become(user)
	client := kubetest.Must(dynamic.NewForConfig(w.RESTConfig(w.Cluster.Address)))(w.T)
	w.Check(testcluster.Eventually(w.T.Context(), func(ctx context.Context) (bool, error) {
		_, err := client.Resource(corev1.SchemeGroupVersion.WithResource("configmaps")).Namespace(w.Namespace).List(ctx, metav1.ListOptions{})
		return err == nil, nil
	}))
}

func TestAServiceWhoseNewAddressIsTakenIsPutBack(t *testing.T) {
	providertest.Each(t, families, func(w *workspace, f family) {
		const replaces = "replace_on_immutable = true"
		w.Put(`{apiVersion: v1, kind: Service, metadata: {name: other, namespace: "@ns"}, spec: {ports: [{port: 80}]}}`)
		w.Config(f.Resource("x", service("ports: [{port: 80}]"), replaces)).Apply()
		w.EditAs("a-controller", theService, `{"metadata": {"labels": {"added": "since"}}}`)
		address := w.Require(theService).String("spec", "clusterIP")
		taken := w.Require("v1 Service other").String("spec", "clusterIP")

		w.Config(f.Resource("x", service("clusterIP: "+taken+", ports: [{port: 80}]"), replaces)).Fails().Has("already allocated", "Put back Service @ns/x")
		w.Holds(theService, "spec.clusterIP", address, "metadata.labels.added", "since")
		same(w, "whether the controller has its field", strings.Contains(object.Text(w.Require(theService).Field("metadata", "managedFields")), "a-controller"), true)
		w.Fails().Has("already allocated")
		w.Holds(theService, "spec.clusterIP", address)

		w.Config(f.Resource("x", service("ports: [{port: 81}]"), replaces)).Converges()
		w.Holds(theService, "spec.ports[0].port", "81")
	})
}

func TestTheOldObjectIsNoRivalOfItsSuccessor(t *testing.T) {
	t.Parallel()
	// A default class reaches every Pod, and the second cluster runs none.
	w := providertest.In(kubetest.On(t, kubetest.Second(t)))
	class := func(value int) string {
		return fmt.Sprintf("resource \"kubernetes_priority_class_v1\" \"x\" {\nmetadata { name = \"@ns\" }\nglobal_default = true\nvalue = %d\n}", value)
	}
	w.Config(class(1)).Apply()
	awaitRefusal(w, `{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: probe}, value: 1, globalDefault: true}`)
	w.Config(class(2)).Plan().Does(actions{"kubernetes_priority_class_v1.x": providertest.Replace})
	w.Destroy()
}
