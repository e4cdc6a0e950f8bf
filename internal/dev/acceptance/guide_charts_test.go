package acceptance

import (
	"fmt"
	"maps"
	"strconv"
	"strings"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/acctest"
	"github.com/kubemux/terraform-provider-kubemux/internal/dev/chartserver"
	"github.com/kubemux/terraform-provider-kubemux/internal/dev/toolchain"
)

// The objects of the chart.
const (
	chartSettings = "v1 ConfigMap shop/web"
	chartExtra    = "v1 ConfigMap shop/extra"
	chartCRD      = "apiextensions.k8s.io/v1 CustomResourceDefinition widgets.@ns.example.com"
)

// chartHook names the object that shows that a hook has run.
func chartHook(event string) string { return "v1 ConfigMap shop/" + event }

// Like many charts, this one leaves the namespace out.
const chartTemplate = `apiVersion: v1
kind: ConfigMap
metadata: {name: {{ .Release.Name }} }
data:
  color: {{ .Values.color }}
{{- if .Values.extra }}
  extra: present
---
apiVersion: v1
kind: ConfigMap
metadata: {name: extra}
{{- end }}
`

const chartHookTemplate = `apiVersion: v1
kind: ConfigMap
metadata:
  name: %[1]s
  annotations:
    helm.sh/hook: %[1]s
`

// publishChart serves a chart from a repository, and writes its first values.
func publishChart(w *guideRun) *chartserver.Server {
	files := map[string]string{
		"Chart.yaml":             "{apiVersion: v2, name: web, version: 1.0.0}",
		"crds/widgets.yaml":      w.Expand(widgets(0)),
		"templates/objects.yaml": chartTemplate,
	}
	for _, event := range []string{"pre-install", "pre-upgrade", "test"} {
		files["templates/"+event+".yaml"] = fmt.Sprintf(chartHookTemplate, event)
	}
	server := chartserver.NewRepository(w.T)
	server.PublishFiles(files, "1.0.0")
	w.File("values.yaml", "{color: red, extra: true}")
	return server
}

// upgradeChart changes a value, and drops a field and an object.
func upgradeChart(w *guideRun) {
	w.File("values.yaml", "{color: blue, extra: false}")
	w.converges().Has(`data.color: "red" -> "blue"`)
	w.Holds(chartSettings, "data", `{"color":"blue"}`)
	w.Require(chartHook("pre-upgrade"))
	w.Gone(chartExtra, chartHook("test"))
}

func followCharts(w *guideRun, blocks []string) {
	server := publishChart(w)
	// The guide's hosts do not exist, so the blocks are applied with the test's own.
	hosts := strings.NewReplacer("https://charts.example.com", server.URL, "oci://registry.example.com", server.URL, `"deploy"`, strconv.Quote(server.Username))
	w.applied = strings.Join(blocks, "")
	first, login, moved, imported := hosts.Replace(blocks[0]), hosts.Replace(blocks[1]), hosts.Replace(blocks[2]), blocks[3]
	w.Env["TF_VAR_registry_token"] = server.Password

	// The first example has no registry block, and finds the login of helm repo add.
	home := w.T.TempDir()
	maps.Copy(w.Env, chartserver.Environment(home))
	chartserver.Helm(w.T, home, "repo", "add", "example", server.URL, "--username", server.Username, "--password", server.Password)
	w.File(homeKubeconfig, strings.NewReplacer("  name: test\ncurrent-context: test", "  name: production").Replace(w.Read(homeKubeconfig)))
	w.apply(first)
	w.uids(chartSettings, chartExtra, chartCRD, chartHook("pre-install"))
	w.Gone(chartHook("pre-upgrade"))
	upgradeChart(w)
	w.Fails("destroy").Has("prevent_destroy")
	w.File(homeKubeconfig, w.Read("../home/kubeconfig"))
	w.Config(login)
	w.File("versions.tf", guideProviders)
	w.Do("apply")
	w.Gone(chartSettings, chartCRD)

	w.Delete(chartHook("pre-upgrade"))
	w.File("values.yaml", "{color: red, extra: true}")
	w.Check(w.AlsoUse("hashicorp/helm", acctest.Must(toolchain.HelmProvider.Find(w.T.Context()))(w.T)))
	chart, _, _ := strings.Cut(moved, "moved {")
	release := strings.Replace(chart, `"kubectl_chart"`, `"helm_release"`, 1)
	release = strings.Replace(release, "\n}", fmt.Sprintf("\nrepository_username = %q\nrepository_password = %q\n}", server.Username, server.Password), 1)
	w.apply(login, `provider "helm" { kubernetes = { config_path = "~/.kube/config" } }`, release)
	installed := w.uids(chartSettings, chartExtra, chartCRD)
	late := strings.Replace(chart, `file("values.yaml")`, "terraform_data.late.output", 1) + `resource "terraform_data" "late" { input = "{}" }`
	for _, withoutMoved := range []string{chart, late} {
		w.Config(login, `provider "helm" { kubernetes = { config_path = "~/.kube/config" } }`, withoutMoved)
		w.Fails("plan").Has("Helm has installed this release")
	}
	w.apply(login, moved).Has("0 to destroy", "kubectl --namespace shop delete secret --selector owner=helm,name=web")
	w.Do("state", "rm", "kubectl_chart.web")
	w.apply(login, chart, imported).Has("1 to import", "0 to destroy")
	same(w.Test, "the UIDs", w.uids(chartSettings, chartExtra, chartCRD), installed)
	w.Gone(chartHook("pre-upgrade"))
}
