package kubectl_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/kubetest"
	"github.com/kubemux/terraform-provider-kubemux/internal/dev/providertest"
	"github.com/kubemux/terraform-provider-kubemux/internal/dev/toolchain"
)

const honorHelm = `honor_annotations = ["helm"]`

func annotated(kind, name, annotations, rest string) string {
	return fmt.Sprintf(`{apiVersion: %s, metadata: {name: %s, annotations: {%s}}, %s}`, kind, name, annotations, rest)
}

func annotatedMap(name, annotations string) string {
	return annotated("v1, kind: ConfigMap", name, annotations, "data: {}")
}

func annotatedJob(name, annotations, image string) string {
	spec := "spec: {backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [{name: app, image: " + image + "}]}}}"
	return annotated("batch/v1, kind: Job", name, annotations, spec)
}

// chart has every kind of hook, with weights, ties and delete policies.
func chart(version string) []string {
	return []string{
		annotated("v1, kind: ServiceAccount", "main", "version: "+version, "automountServiceAccountToken: false"),
		annotatedMap("settings", "version: "+version),
		annotatedMap("only-"+version, "version: "+version),
		annotatedMap("kept", "helm.sh/resource-policy: keep, version: first"),
		annotatedMap("z-light", `helm.sh/hook: "pre-install,pre-upgrade", helm.sh/hook-weight: "-5"`),
		annotatedMap("a-tie", `helm.sh/hook: "pre-install, pre-upgrade", helm.sh/hook-delete-policy: hook-succeeded`),
		annotated("v1, kind: ServiceAccount", "b-tie", "helm.sh/hook: pre-install, helm.sh/hook-delete-policy: hook-succeeded", "automountServiceAccountToken: false"),
		annotatedJob("migrate", `helm.sh/hook: "pre-upgrade", helm.sh/hook-weight: "10", helm.sh/hook-delete-policy: "before-hook-creation,hook-succeeded"`, "app"),
		annotatedMap("installed", "helm.sh/hook: post-install"),
		annotatedMap("upgraded", "helm.sh/hook: post-upgrade"),
		annotatedMap("leaving", "helm.sh/hook: pre-delete, helm.sh/hook-delete-policy: hook-succeeded"),
		annotatedMap("left", "helm.sh/hook: post-delete"),
		annotatedMap("rolled-back", `helm.sh/hook: "pre-rollback,post-rollback"`),
		annotatedMap("tested", "helm.sh/hook: test"),
	}
}

// tryHelm runs the real Helm on a chart of some documents. It returns the output, and whether it has succeeded.
func tryHelm(w *workspace, address string, chart []string, arguments ...string) (string, bool) {
	w.T.Helper()
	home := w.T.TempDir()
	writeChart(w, filepath.Join(home, "chart"), files{"templates/all.yaml": "# Not JSON.\n" + strings.Join(chart, "\n---\n# Not JSON.\n")})
	return helmIn(w, home, address, arguments...)
}

// helmIn runs the real Helm in a folder, which is also its home.
func helmIn(w *workspace, home, address string, arguments ...string) (string, bool) {
	w.T.Helper()
	w.Check(os.WriteFile(filepath.Join(home, "kubeconfig"), w.Cluster.Kubeconfig(w.User, address), 0o600))
	program := kubetest.Must(toolchain.Helm.Find(w.T.Context()))(w.T)
	command := exec.CommandContext(w.T.Context(), program, append(arguments, "--namespace", w.Namespace)...)
	command.Dir = home
	command.Env = []string{"HOME=" + home, "KUBECONFIG=kubeconfig"}
	output, err := command.CombinedOutput()
	return string(output), err == nil
}

// runHelm runs the real Helm on the first version of the chart, and must succeed.
func runHelm(w *workspace, arguments ...string) {
	w.T.Helper()
	if output, succeeded := tryHelm(w, w.Cluster.Address, chart("first"), arguments...); !succeeded {
		w.T.Fatalf("helm %v:\n%s", arguments, output)
	}
}

func release(version string) string {
	return bundle(documents(chart(version)...), honorHelm, `override_namespace = "@ns"`)
}

func TestAPlanNamesTheHooksOfEachRun(t *testing.T) {
	w := providertest.New(t)
	w.Config(release("first")).Converges().Has("@ns/z-light", "(pre-install)").Lacks("tested", "rolled-back", "upgrade")
	w.Config(release("second")).Converges().Has("@ns/migrate", "(pre-upgrade)").Lacks("install")
	w.Destroy().Has("run ConfigMap @ns/leaving (pre-delete)", "forget ConfigMap @ns/kept")
	stays(w, "v1 ConfigMap kept")
	w.Gone("v1 ConfigMap tested", "v1 ConfigMap settings")
}

func TestAReleaseOfHelmIsAdoptedAsAnUpgrade(t *testing.T) {
	w := providertest.New(t)
	runHelm(w, "install", "shop", "./chart")
	uid := w.UID("v1 ConfigMap settings")
	installed := w.UID("v1 ConfigMap installed")
	w.Config(release("first")).Converges().Has("(post-upgrade)").Lacks("-install")
	w.Holds("v1 ConfigMap installed", "metadata.uid", installed)
	w.Require("v1 ConfigMap upgraded")

	w.Config(release("second")).Converges()
	w.Holds("v1 ConfigMap settings", "metadata.uid", uid, "metadata.annotations.version", "second")
	w.Gone("v1 ConfigMap only-first")
}

func TestAnAdoptionThatFailedIsStillAnUpgrade(t *testing.T) {
	w := providertest.New(t)
	runHelm(w, "install", "shop", "./chart")
	installed := w.UID("v1 ConfigMap installed")
	config := func(image string) string {
		return bundle(documents(append(chart("first"), annotatedJob("check", "helm.sh/hook: post-upgrade", image))...), honorHelm, inOurs)
	}
	w.Config(config("crash")).Fails()
	w.Config(config("app")).Converges()
	w.Holds("batch/v1 Job check", "status.succeeded", "1")
	w.Holds("v1 ConfigMap installed", "metadata.uid", installed)
}
