package acceptance

import (
	"archive/zip"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/acctest"
	"github.com/kubemux/terraform-provider-kubemux/internal/dev/testcluster"
)

// chartOf writes a chart of one template into a folder, and returns its resource.
func chartOf(w *acctest.Test, name, template string, arguments ...string) string {
	w.File(name+"/Chart.yaml", "{apiVersion: v2, name: "+name+", version: 1.0.0}")
	w.File(name+"/templates/all.yaml", "# Not JSON.\n"+template)
	return `resource "kubectl_chart" "` + name + `" {
		name      = "` + name + `"
		namespace = "@ns"
		chart     = "./` + name + `"
		` + strings.Join(arguments, "\n") + "\n}"
}

func TestOneApplyMakesTheClusterAChartWithCRDsAndAChartThatLooksForThem(t *testing.T) {
	w := acctest.New(t)
	w.Provider = `resource "terraform_data" "cluster" { input = "../home/kubeconfig" }
		provider "kubectl" { config_path = terraform_data.cluster.output }`
	w.UseCLI(newCLI)
	w.File("operator/crds/widgets.yaml", widgets(0))
	const widget = `{{ if .Capabilities.APIVersions.Has "@ns.example.com/v1" }}{apiVersion: "@ns.example.com/v1", kind: Widget, metadata: {name: x}}{{ end }}`
	w.Config(
		chartOf(w, "operator", `{apiVersion: v1, kind: Secret, metadata: {name: x}, stringData: {key: x{{ randAlphaNum 12 }} } }`),
		chartOf(w, "user", widget, "depends_on = [kubectl_chart.operator]"),
	).Converges()
	w.Require("@ns.example.com/v1 Widget x")
}

func TestAnEphemeralValueOfAChartIsInNoFile(t *testing.T) {
	w := acctest.New(t)
	w.UseCLI(newCLI)
	w.Env["TF_LOG_PROVIDER"], w.Env["TF_LOG_PATH"] = "TRACE", filepath.Join(w.Dir, "log")
	w.Provider = `variable "word" { ephemeral = true }`
	const template = `{apiVersion: v1, kind: ConfigMap, metadata: {name: x}, data: {key: {{ .Values.word }}, mode: {{ .Values.mode }} } }`
	apply := func(mode, atPlan, atApply string) {
		t.Helper()
		w.Config(chartOf(w, "shop", template, `values = ["mode: `+mode+`"]`, `set_wo = [{name = "word", value = var.word}]`, "set_wo_revision = 1"))
		w.Env["TF_VAR_word"] = atPlan
		w.Do("plan", "-out", "plan").Lacks("telltale")
		w.Env["TF_VAR_word"] = atApply
		w.Do("apply", "plan").Lacks("telltale")
		saved := acctest.Must(zip.OpenReader(filepath.Join(w.Dir, "plan")))(t)
		defer func() { w.Check(saved.Close()) }()
		for _, name := range []string{"tfplan", "tfstate"} {
			w.Text(string(acctest.Must(fs.ReadFile(saved, name))(t))).Lacks("telltale")
		}
		w.Text(w.Read("terraform.tfstate") + privateState(w) + w.Read("log")).Lacks("telltale")
	}
	apply("fast", "first-telltale", "second-telltale")
	apply("safe", "third-telltale", "fourth-telltale")
	w.Holds(theConfigMap, "data", `{"key":"second-telltale","mode":"safe"}`)
}

func TestASavedPlanAppliesNoOtherChartThanItSaw(t *testing.T) {
	w := acctest.New(t)
	w.Config(chartOf(w, "shop", configMap("x", "{key: seen}"))).Do("plan", "-out", "plan")
	chartOf(w, "shop", configMap("x", "{key: unseen}"))
	// Terraform does not tell the provider what the plan has seen. So it makes the check itself, and calls the result a bug.
	output, err := w.Run(t.Context(), "apply", "plan")
	same(w, "whether the apply has failed", err != nil, true)
	w.Text(output).Has("chart_digest")
	w.Gone(theConfigMap)
}

func TestAChartsStateOfFormat1Opens(t *testing.T) {
	w := onOwnCluster(t, testcluster.Options{})
	w.Check(os.CopyFS(w.Dir, os.DirFS(filepath.Join("testdata", "chart-1"))))
	w.Check(os.Remove(filepath.Join(w.Dir, "versions.tf")))
	w.Env["TF_VAR_mode"] = "safe"
	w.Converges()
	w.Holds("v1 Secret chart-1/login", "data.mode", encoded("safe"), "data.key", encoded("x04e81f07b5e7"))
}
