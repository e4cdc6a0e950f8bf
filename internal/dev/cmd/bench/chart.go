package main

import (
	"fmt"
	"strings"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/bigcrd"
)

// Neither resource runs hooks or waits for the workloads.
const (
	kubectlChart = `resource "kubectl_chart" "stack" {
  name             = "stack"
  namespace        = "default"
  chart            = %q
  disable_webhooks = true
  wait_for_rollout = false
}`
	helmRelease = `provider "helm" {
  kubernetes = { config_path = "~/kubeconfig" }
}

resource "helm_release" "stack" {
  name             = "stack"
  namespace        = "default"
  chart            = %q
  disable_webhooks = true
  wait             = false
}`
)

// chartWorkloads has a generated chart, and the one at a given path, if any.
func chartWorkloads(given string) []workload {
	of := func(name, path string, files map[string]string) workload {
		return workload{
			name: name, files: files, config: fmt.Sprintf(kubectlChart, path), provider: "kubectl",
			rival: helm, rivalConfig: fmt.Sprintf(helmRelease, path), withoutFloor: true, metersCreate: true,
		}
	}
	all := []workload{of("chart/generated", "./in", generatedChart())}
	if given != "" {
		all = append(all, of("chart/given", given, nil))
	}
	return all
}

// generatedChart has the size and shape of kube-prometheus-stack: 130 objects, of which ten are 4.5 MB of CRDs in a
// subchart and 50 are their resources. It has 30 dashboards of 15 kB, 300 kB of values, and a generated password.
func generatedChart() map[string]string {
	files := map[string]string{
		"Chart.yaml":             "apiVersion: v2\nname: stack\nversion: 1.0.0\ndependencies:\n",
		"values.yaml":            manyValues(1000),
		"templates/_labels.tpl":  labelsTemplate,
		"templates/secret.yaml":  chartObject("v1", "Secret", "admin", "data: {password: {{ randAlphaNum 40 | b64enc }} }"),
		"charts/crds/Chart.yaml": "apiVersion: v2\nname: crds\nversion: 1.0.0\n",
	}
	for name, text := range generatedCRDs() {
		files["charts/crds/crds/"+name] = text
	}
	for i := range 30 {
		name := fmt.Sprintf("dashboard%d", i)
		files["templates/"+name+".yaml"] = chartObject("v1", "ConfigMap", name, "data:\n  panels.yaml: |\n"+queries(i, 120))
	}
	for i := range 50 {
		name := fmt.Sprintf("rules%d", i)
		files["templates/"+name+".yaml"] = chartObject("big.example.com/v1", "Big6x", name, "spec:\n  free:\n    rules:\n"+queries(i, 30))
	}
	for i := range 13 {
		// Three of the components are subcharts.
		name, folder := fmt.Sprintf("component%d", i), "templates/"
		if i < 3 {
			folder = "charts/" + name + "/templates/"
			files["Chart.yaml"] += fmt.Sprintf("- {name: %s, version: 1.0.0, condition: %[1]s.enabled}\n", name)
			files["charts/"+name+"/Chart.yaml"] = fmt.Sprintf("apiVersion: v2\nname: %s\nversion: 1.0.0\n", name)
			files["charts/"+name+"/values.yaml"] = "enabled: true\n" + manyValues(150)
			files[folder+"deployment.yaml"] = chartObject("apps/v1", "Deployment", name, deploymentSpec)
		} else {
			files[folder+name+"-role.yaml"] = chartObject("rbac.authorization.k8s.io/v1", "ClusterRole", name, `rules: [{apiGroups: [""], resources: [pods], verbs: [list]}]`)
		}
		files[folder+name+"-account.yaml"] = chartObject("v1", "ServiceAccount", name, "")
		files[folder+name+"-service.yaml"] = chartObject("v1", "Service", name, "spec: {ports: [{port: 80}]}")
	}
	return files
}

const labelsTemplate = `{{ define "labels" -}}
app.kubernetes.io/instance: {{ .Release.Name }}
helm.sh/chart: {{ .Chart.Name }}-{{ .Chart.Version }}
{{ toYaml .Values.section0.labels }}
{{- end }}`

const deploymentSpec = `spec:
  selector: {matchLabels: {app: {{ .Chart.Name }} } }
  template:
    metadata: {labels: {app: {{ .Chart.Name }} } }
    spec: {containers: [{name: app, image: "app:1"}]}`

func chartObject(apiVersion, kind, name, content string) string {
	const template = "apiVersion: %s\nkind: %s\nmetadata:\n  name: {{ .Release.Name }}-%s\n  labels: {{ include \"labels\" . | nindent 4 }}\n%s\n"
	return fmt.Sprintf(template, apiVersion, kind, name, content)
}

// manyValues is mostly comments, as real values are.
func manyValues(sections int) string {
	var text strings.Builder
	for i := range sections {
		fmt.Fprintf(&text, "## Section %d. %s\nsection%[1]d:\n  enabled: true\n  interval: %[1]dm\n  labels: {tier: t%[1]d}\n", i, bigcrd.Sentence(i, 22))
	}
	return text.String()
}

// queries returns a list whose items each depend on the values.
func queries(seed, count int) string {
	const item = "    {{- if .Values.section%d.enabled }}\n    - every: {{ .Values.section%[1]d.interval | quote }}\n      query: %s\n    {{- end }}\n"
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, item, i, bigcrd.Sentence(seed*count+i, 14))
	}
	return text.String()
}
