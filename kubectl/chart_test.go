package kubectl_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/kubetest"
	"github.com/kubemux/terraform-provider-kubemux/internal/dev/providertest"
	"github.com/kubemux/terraform-provider-kubemux/internal/dev/testcluster"
)

func TestAChartIsInstalledUpgradedRepairedAndDestroyed(t *testing.T) {
	s := newShop(t, files{
		"Chart.yaml":           "{apiVersion: v2, name: shop, version: 1.0.0, appVersion: '7'}",
		"values.yaml":          "{mode: fast, extra: true}",
		"templates/NOTES.txt":  "Runs {{ .Values.mode }}.",
		"templates/x.yaml":     configTemplate("x", "mode: {{ .Values.mode }}", "as: '{{ .Release.IsInstall }} {{ .Release.Revision }}'"),
		"templates/extra.yaml": "{{ if .Values.extra }}\n" + configTemplate("extra", "a: b") + "{{ end }}",
		"templates/hooks.yaml": strings.Join([]string{
			hookTemplate("installed", "post-install"), hookTemplate("upgraded", "pre-upgrade"),
			hookTemplate("deleted", "pre-delete"), hookTemplate("tested", "test"),
		}, "---\n"),
	})
	plan := s.Converges().Has("add ConfigMap @ns/x", "run ConfigMap @ns/installed (post-install)")
	same(s.workspace, "the planned version", plan.Planned(theChart, "version")+" "+plan.Planned(theChart, "app_version"), "1.0.0 7")
	same(s.workspace, "the notes", s.Attribute(theChart, "notes"), "Runs fast.")
	s.Holds(theConfigMap, "data.as", "true 1", `metadata.labels["app.kubernetes.io/managed-by"]`, "Helm",
		`metadata.annotations["meta.helm.sh/release-name"]`, "shop", `metadata.annotations["meta.helm.sh/release-namespace"]`, "@ns")
	s.Gone("v1 ConfigMap upgraded", "v1 ConfigMap tested")

	s.EditAs("kubectl-edit", theConfigMap, `{"data": {"mode": "broken"}}`)
	s.Converges().Has("repair ConfigMap @ns/x").Lacks("run ")
	s.Holds(theConfigMap, "data.mode", "fast", "data.as", "true 1")

	s.configure(`values = ["extra: false"]`, set("set", "mode", "safe")).Converges().Has(`data.mode: "fast" -> "safe"`, "prune ConfigMap @ns/extra")
	s.Holds(theConfigMap, "data.mode", "safe", "data.as", "false 2")
	s.Require("v1 ConfigMap upgraded")
	s.Gone("v1 ConfigMap extra")

	s.Delete(theConfigMap)
	s.Converges().Has("(post-install)")
	s.Holds(theConfigMap, "data.as", "true 1")

	s.Destroy()
	s.Require("v1 ConfigMap deleted")
	s.Gone(theConfigMap)
}

func TestAChartsOutputIsReadAsHelmReadsIt(t *testing.T) {
	s := newShop(t, files{
		"templates/list.yaml":  "{apiVersion: v1, kind: List, metadata: {name: named}, items: [{apiVersion: v1, kind: ConfigMap, metadata: {name: item}}]}",
		"templates/tight.yaml": "---\n{{- if true -}}\n" + configTemplate("x", "a: first", "a: |", "  last") + "{{- end }}",
		"templates/twice.yaml": configTemplate("twice") + "---\n" + configTemplate("twice"),
	})
	s.Converges().Lacks("Warning")
	s.Require("v1 ConfigMap item")
	s.Holds(theConfigMap, "data.a", "last\n")
}

func TestAChartMayHaveOnlyHooksOrNothing(t *testing.T) {
	s := newShop(t, files{
		"templates/hook.yaml": hookTemplate("ran", "post-install,post-upgrade", "revision: '{{ .Release.Revision }}'"),
		"templates/x.yaml":    "{{ if .Values.enabled }}\n" + configTemplate("x") + "{{ end }}",
	})
	const marker = "v1 ConfigMap kubemux.release.shop"
	s.helm("install", "shop", "chart")
	s.Import(theChart, "@ns/shop")
	s.Converges()
	s.configure(set("set", "enabled", "true")).Converges()
	s.Gone(marker)
	s.configure().Converges().Has("prune ConfigMap @ns/x")
	s.Holds("v1 ConfigMap ran", "data.revision", "3")
	s.Destroy()
	s.Gone(marker, theConfigMap)
}

func TestAChartAtRestIsNotRendered(t *testing.T) {
	s := newShop(t, files{"templates/x.yaml": configTemplate("x", `seen: '{{ (lookup "v1" "ConfigMap" "@ns" "other").data }}'`)})
	s.Apply()
	s.Put(configMap("other", "{a: b}"))
	s.Settles()
	for _, request := range s.Last {
		if strings.Contains(fmt.Sprint(request), "other") || strings.Contains(fmt.Sprint(request), "/version") {
			t.Fatalf("a plan at rest has asked for %v", request)
		}
	}
	s.configure(`rerun_hooks = "1"`).Converges()
	s.Holds(theConfigMap, "data.seen", "map[a:b]")

	s.write(files{"templates/x.yaml": configTemplate("x", "seen: edited")})
	s.Converges()
	s.Holds(theConfigMap, "data.seen", "edited")
}

// widgetsCRD has the annotation of Helm 2, which means nothing in a crds folder.
const widgetsCRD = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: widgets.@ns.example.com, annotations: {helm.sh/hook: crd-install}},
  spec: {group: @ns.example.com, scope: Namespaced, names: {kind: Widget, plural: widgets},
    versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, description: first}}}]}}`

const (
	theDefinition = "apiextensions.k8s.io/v1 CustomResourceDefinition widgets.@ns.example.com"
	ifWidgets     = `{{ if .Capabilities.APIVersions.Has "@ns.example.com/v1/Widget" }}`
)

func widgetTemplate(name string) string {
	return "\napiVersion: @ns.example.com/v1\nkind: Widget\nmetadata: {name: " + name + "}\n"
}

func TestOneApplyMakesTheCRDsOfAChartAndTheChartsThatLookForThem(t *testing.T) {
	operator := files{"crds/widgets.yaml": widgetsCRD, "templates/own.yaml": ifWidgets + widgetTemplate("own") + "{{ end }}"}
	s := newShop(t, operator)
	asks := shopIn(s.workspace, files{"templates/x.yaml": configTemplate("x") + "---\n" + ifWidgets + widgetTemplate("asks") + "{{ end }}"})
	needs := shopIn(s.workspace, files{"templates/x.yaml": `{{ $_ := required "install the CRDs" (lookup "apiextensions.k8s.io/v1" "CustomResourceDefinition" "" "widgets.@ns.example.com").spec }}` + widgetTemplate("needs")})
	indifferent := shopIn(s.workspace, files{"templates/x.yaml": ifWidgets + "{{ end }}\n" + configTemplate("z")})
	const after = "depends_on = [kubectl_chart.shop]"
	s.Config(s.resource("shop"), asks.resource("asks", after), needs.resource("needs", after), indifferent.resource("indifferent", after))

	plan := s.Converges().Has("the result depends on @ns.example.com/v1/Widget", "The chart of @ns/needs cannot be rendered yet", "install the CRDs")
	for name, isKnown := range map[string]bool{"shop": true, "asks": false, "needs": false, "indifferent": true} {
		same(s.workspace, "whether the changes of "+name+" are known", plan.Planned("kubectl_chart."+name, "planned_changes") != providertest.Unknown, isKnown)
	}
	for _, name := range []string{"own", "asks", "needs"} {
		s.Require("@ns.example.com/v1 Widget " + name)
	}

	s.write(operator.with(files{"crds/widgets.yaml": strings.Replace(widgetsCRD, "first", "second", 1)}))
	s.Converges().Does(actions{theChart: providertest.Update})
	s.Holds(theDefinition, "spec.versions[0].schema.openAPIV3Schema.description", "second")
}

func TestAChartThatStillLacksWhatItLooksForFailsItsApply(t *testing.T) {
	s := newShop(t, files{"templates/x.yaml": ifWidgets + `{{ else }}{{ fail "install the CRDs" }}{{ end }}` + widgetTemplate("x")})
	s.Plan()
	s.Fails().Has("The chart cannot be rendered", "shop/templates/x.yaml:1", "install the CRDs")
	same(s.workspace, "the number of resources", len(s.Addresses()), 0)
}

func TestAChartFollowsItsProviderToAClusterThatIsNotKnownYet(t *testing.T) {
	s := newShop(t, database)
	s.Provider = `provider "kubectl" { dry_run = unknown(false) }`
	plan := s.configure().Converges()
	same(s.workspace, "the planned changes", plan.Planned(theChart, "planned_changes"), providertest.Unknown)
	before := s.secrets()

	s.configure().Apply().Does(actions{theChart: providertest.Update})
	s.Connect(s.Twin(kubetest.Second(t)))
	s.configure().Converges()
	same(s.workspace, "the Secret in the new cluster", s.secrets(), before)
}

func TestUnknownValuesAreRenderedAtApply(t *testing.T) {
	s := newShop(t, database).configure(`values = [unknown("mode: late")]`)
	plan := s.Converges()
	same(s.workspace, "the planned version", plan.Planned(theChart, "chart_version"), "1.0.0")
	s.Holds("v1 ConfigMap app", "data.mode", "late")
	s.configure(`values = [unknown("mode: late")]`).Converges()
	s.configure(`set = [{name = "mode", value = unknown("later")}]`).Converges()
	s.Holds("v1 ConfigMap app", "data.mode", "later")
}

func TestCreateNamespaceMakesOneThatOutlastsTheRelease(t *testing.T) {
	s := newShop(t, files{"templates/x.yaml": configTemplate("x") + "---\n" + template("ConfigMap", "z", "  namespace: @ns")})
	in := func(namespace string) {
		s.Config(strings.Replace(s.resource("shop", "create_namespace = true"), `"@ns"`, `"`+namespace+`"`, 1))
	}
	in("@ns-a")
	s.Converges()
	s.Require("v1 ConfigMap @ns-a/x")
	s.Require("v1 ConfigMap z")

	s.write(files{"templates/x.yaml": configTemplate("x", "a: b")})
	s.Requests()
	s.Apply()
	reads := slices.DeleteFunc(s.Requests(), func(r testcluster.Request) bool { return !strings.HasSuffix(r.URI, s.Expand("/namespaces/@ns-a")) })
	same(s.workspace, "the reads of the Namespace that exists", len(reads), 1)

	in("@ns-b")
	s.Converges().Does(actions{theChart: providertest.Replace}).Has("The release @ns-a/shop is replaced")
	s.Gone("v1 ConfigMap @ns-a/x")
	s.Require("v1 ConfigMap @ns-b/x")
	s.Destroy()
	s.Holds("v1 Namespace @ns-b", "metadata.labels.name", "@ns-b", "metadata.deletionTimestamp", "null")
}

func TestWithOnlyHashesInStateAChartIsRenderedToRepairIt(t *testing.T) {
	s := newShop(t, database)
	s.Provider = providertest.Storage("hash")
	s.configure().Converges()
	if strings.Contains(s.stored(), "mode = fast") || strings.Contains(s.stored(), "chunks") {
		t.Fatal("state has the objects")
	}
	before := s.secrets()
	s.EditAs("kubectl-edit", theSecret, `{"stringData": {"password": "tampered"}}`)
	s.Converges()
	same(s.workspace, "the Secret", s.secrets(), before)
}

func TestAChartThatCannotBeRenderedNamesTheCause(t *testing.T) {
	cases := map[string]struct {
		chart     files
		arguments string
		wanted    []string
	}{
		"a failing template": {files{"templates/x.yaml": "\n\n{{ .Values.a.b }}"}, "", []string{"@ns/shop (chart shop 1.0.0)", "shop/templates/x.yaml:3\n", "nil pointer"}},
		"a syntax error":     {files{"templates/x.yaml": "\n{{ if }}"}, "", []string{"shop/templates/x.yaml:2", "missing value for if"}},
		"a subchart's error": {
			files{"charts/db/Chart.yaml": "{apiVersion: v2, name: db, version: 1.0.0}", "charts/db/templates/y.yaml": `{{ required "give a size" .Values.size }}`},
			"", []string{"shop/charts/db/templates/y.yaml:1)", "give a size"},
		},
		"output that is no YAML":   {files{"templates/x.yaml": configTemplate("x") + "---\na: b\n\tc: d"}, "", []string{"shop/templates/x.yaml", "line 9", "tab"}},
		"one object twice":         {files{"templates/x.yaml": configTemplate("x", "a: b"), "templates/y.yaml": configTemplate("x", "a: c")}, "", []string{"x.yaml and shop/templates/y.yaml"}},
		"the schema":               {files{"values.schema.json": `{"properties": {"size": {"type": "integer"}}}`}, set("set", "size", "big"), []string{"/size", "want integer"}},
		"kubeVersion":              {files{"Chart.yaml": "{apiVersion: v2, name: shop, version: 1.0.0, kubeVersion: '<1.10'}"}, "", []string{`kubeVersion is "<1.10"`}},
		"a library":                {files{"Chart.yaml": "{apiVersion: v2, name: shop, version: 1.0.0, type: library}"}, "", []string{"library chart"}},
		"a template within itself": {files{"templates/x.yaml": `{{ define "a" }}{{ include "b" . }}{{ end }}{{ define "b" }}{{ include "a" . }}{{ end }}{{ include "a" . }}`}, "", []string{"x.yaml:1", "nested reference"}},
		"a path for its values":    {files{}, `values = ["values.yaml"]`, []string{"values[0]", `file("values.yaml")`}},
	}
	for name, each := range cases {
		t.Run(name, func(t *testing.T) {
			newShop(t, each.chart).configure(each.arguments).TryPlan().Failed().Has(each.wanted...).Lacks("[...]")
		})
	}
}

// isAbout picks the writes of the objects of one name.
func isAbout(name string) func(*http.Request) bool {
	return func(r *http.Request) bool { return isWrite(r) && strings.HasSuffix(r.URL.Path, "/"+name) }
}

// The refresh of a destroy drops the chart from state, and then plans its create.
func TestAChartOfAClusterThatIsGoneIsForgotten(t *testing.T) {
	t.Setenv("KUBEMUX_RETRY_TIMEOUT", "1s")
	s := shopIn(providertest.In(kubetest.On(t, kubetest.Shared(t))), database)
	proxy := s.Proxy()
	s.configure().Apply()
	proxy.Close()
	t.Setenv("KUBEMUX_FORGET_UNREACHABLE", "true")
	s.Plan().Has("is dropped from state")
	s.Destroy()
	same(s.workspace, "the number of resources in state", len(s.Addresses()), 0)
}
