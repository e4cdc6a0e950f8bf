package kubectl_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/providertest"
)

func TestABundleNamesWhatItAdoptsWithTheDifferences(t *testing.T) {
	w := providertest.New(t)
	var all []string
	for i := range 19 {
		name := fmt.Sprint("c", i)
		w.Create("kubectl-create", w.Object(configMap(name, "{key: same, extra: theirs}")))
		all = append(all, configMap(name, "{key: same}"))
	}
	all[0] = configMap("c0", "{key: ours}")
	all = append(all, configMap("fresh", "{}"))
	w.Config(bundle(documents(all...))).Plan().
		Has("A bundle adopts ConfigMap @ns/c0 and 18 more", "adopt ConfigMap @ns/c18", `data.key: "same" -> "ours"`, "Total: 20 to add.").
		Lacks("adopt ConfigMap @ns/fresh", "data.extra")
	same(w, "the number of requests", len(w.Requests()), 1)
}

func TestAnAdoptedSecretShowsNoValue(t *testing.T) {
	w := providertest.New(t)
	secret := func(value string) string {
		return `{apiVersion: v1, kind: Secret, metadata: {name: x, namespace: "@ns"}, data: {key: ` + value + `}}`
	}
	w.Create("kubectl-create", w.Object(secret("dGhlaXJz")))
	w.Config(bundle(secret("b3Vycw=="))).Plan().Has("adopt Secret @ns/x", "data.key").Lacks("dGhlaXJz", "b3Vycw==")
}

func TestAClusterScopedObjectIsNamedWithoutTheOverridingNamespace(t *testing.T) {
	w := providertest.New(t)
	const role = `{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: "@ns-reader"}}`
	kept := configMap("x", "{}")
	w.Config(bundle(documents(role, kept), inOurs)).Apply().Has("add ClusterRole @ns-reader")
	w.Config(bundle(kept, inOurs)).Apply().Has("prune ClusterRole @ns-reader", "Total: 1 to prune.")
}

// ingressChart has the shape of an ingress controller's chart: 11 objects and 7 hooks, all with two labels that name the version.
func ingressChart(version string) string {
	const (
		rbac   = "rbac.authorization.k8s.io/v1"
		always = "helm.sh/hook: 'pre-upgrade,post-upgrade'"
	)
	labels := fmt.Sprintf("labels: {app: web, version: v%s, chart: web-%[1]s}", version)
	document := func(apiVersion, kind, name, annotations, rest string) string {
		return fmt.Sprintf(`{apiVersion: %s, kind: %s, metadata: {name: "@ns-%s", %s, annotations: {%s}}, %s}`, apiVersion, kind, name, labels, annotations, rest)
	}
	pod := func(policy, image string) string {
		return fmt.Sprintf("template: {metadata: {%s}, spec: {restartPolicy: %s, containers: [{name: app, image: %q}]}}", labels, policy, image)
	}
	access := func(name, annotations string) []string {
		return []string{
			document("v1", "ServiceAccount", name, annotations, ""),
			document(rbac, "ClusterRole", name, annotations, ""),
			document(rbac, "Role", name, annotations, ""),
			document(rbac, "ClusterRoleBinding", name, annotations, "roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: none}"),
			document(rbac, "RoleBinding", name, annotations, "roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: none}"),
		}
	}
	return documents(slices.Concat(access("web", ""), access("hook", always), []string{
		document("v1", "ConfigMap", "a", "", ""), document("v1", "ConfigMap", "b", "", ""), document("v1", "ConfigMap", "c", "", ""),
		document("v1", "Service", "a", "", "spec: {type: ExternalName, externalName: a}"),
		document("v1", "Service", "b", "", "spec: {type: ExternalName, externalName: b}"),
		document("apps/v1", "Deployment", "web", "", "spec: {selector: {matchLabels: {app: web}}, "+pod("Always", "web:"+version)+"}"),
		document("batch/v1", "Job", "before", "helm.sh/hook: pre-upgrade", "spec: {"+pod("Never", "job")+"}"),
		document("batch/v1", "Job", "after", "helm.sh/hook: post-upgrade", "spec: {"+pod("Never", "job")+"}"),
	})...)
}

func TestTheUpgradeOfAChartIsShortAndNamesEveryChange(t *testing.T) {
	w := providertest.New(t)
	w.Config(bundle(ingressChart("1"), honorHelm, inOurs, "wait_for_rollout = false")).Apply()
	plan := w.Config(bundle(ingressChart("2"), honorHelm, inOurs, "wait_for_rollout = false")).Plan().Has(
		"[shared 1] in 18 objects:\n"+`    metadata.labels.chart: "web-1" -> "web-2"`+"\n"+`    metadata.labels.version: "v1" -> "v2"`,
		"[shared 2] in 3 objects:\n    spec.template.metadata.labels.chart",
		"change Deployment @ns/@ns-web [shared 1, 2]\n"+`    spec.template.spec.containers[0].image: "web:1" -> "web:2"`,
		"run Job @ns/@ns-before (pre-upgrade) [shared 1, 2]",
	)
	text := plan.Planned(theBundle, "planned_changes")
	same(w, "the objects that a policy finds", strings.Count(text, "\nchange "), 11)
	same(w, "the hooks that a policy finds", strings.Count(text, "\nrun "), 12)
	// Terraform adds up to 24 lines of its own.
	same(w, "at most 36 lines in "+text, strings.Count(text, "\n") <= 36, true)
}

func TestNewAndRepairedPrivilegesComeFirst(t *testing.T) {
	w := providertest.New(t)
	role := func(name string) string {
		return `{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: ` + name + `}, rules: [{apiGroups: [""], resources: [pods], verbs: [get]}]}`
	}
	w.Config(bundle(documents(role("drifts"), configMap("old", "{}")), inOurs)).Apply()
	w.EditAs("kubectl-edit", "rbac.authorization.k8s.io/v1 Role drifts", `[{"op": "replace", "path": "/rules/0/verbs/0", "value": "list"}]`)
	const account = "{apiVersion: v1, kind: ServiceAccount, metadata: {name: first-to-be-written}}"
	const template = "{apiVersion: v1, kind: PodTemplate, metadata: {name: agent}, template: {spec: {hostPID: true, containers: [{name: a, image: a}]}}}"
	result := w.Config(bundle(documents(role("drifts"), role("new"), account, template), inOurs)).Converges()
	var headings []string
	for line := range strings.Lines(result.Has("template.spec.hostPID: (absent) -> true").Planned(theBundle, "planned_changes")) {
		if words := strings.Fields(line); !strings.HasPrefix(line, " ") {
			headings = append(headings, words[0]+" "+words[1])
		}
	}
	same(w, "the order", strings.Join(headings, ", "), "prune ConfigMap, repair Role, add Role, add PodTemplate, add ServiceAccount, Total: 3")
}
