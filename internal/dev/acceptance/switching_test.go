package acceptance

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/acctest"
	"github.com/kubemux/terraform-provider-kubemux/internal/dev/toolchain"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// writePlugin writes a credential plugin called token.sh.
func writePlugin(w *acctest.Test, folder, token string) {
	script := "#!/bin/sh\necho '" + `{"apiVersion":"client.authentication.k8s.io/v1","kind":"ExecCredential","status":{"token":"` + token + `"}}'`
	w.Check(os.MkdirAll(folder, 0o700))
	w.Check(os.WriteFile(filepath.Join(folder, "token.sh"), []byte(script), 0o700))
}

func TestAnExecCommandIsFoundAsAShellFindsIt(t *testing.T) {
	const inKubeconfig = `{current-context: a, contexts: [{name: a, context: {cluster: a, user: a}}],
clusters: [{name: a, cluster: {server: "https://%s", insecure-skip-tls-verify: true}}],
users: [{name: a, user: {exec: {apiVersion: client.authentication.k8s.io/v1, interactiveMode: Never, command: ./token.sh}}}]}`
	inBlock := func(command string) string {
		return fmt.Sprintf("SERVER\nexec {\napi_version = \"client.authentication.k8s.io/v1\"\ncommand = \"%s\"\n}", command)
	}
	t.Parallel()
	for name, each := range map[string]struct{ arguments, folder string }{
		"beside the root module": {inBlock("${path.module}/token.sh"), "."},
		"a bare name":            {inBlock("token.sh"), "bin"},
		"in a kubeconfig file":   {`config_path = "kube/config"`, "kube"},
		"in config_raw":          {`config_raw = file("kube/config")`, "."},
	} {
		t.Run(name, func(t *testing.T) {
			w := acctest.New(t)
			delete(w.Env, "KUBE_CONFIG_PATH")
			w.Env["PATH"] = filepath.Join(w.Dir, "bin") + string(os.PathListSeparator) + os.Getenv("PATH")
			for _, folder := range []string{".", "bin", "kube"} {
				writePlugin(w, filepath.Join(w.Dir, folder), "wrong")
			}
			writePlugin(w, filepath.Join(w.Dir, each.folder), w.User.Token)
			w.File("kube/config", fmt.Sprintf(inKubeconfig, w.Cluster.Address))
			w.Provider = inBothProviders(strings.Replace(each.arguments, "SERVER", server(w), 1))
			w.Config(oneOfEach).Apply()
			w.Holds("v1 ConfigMap a", "data.a", "b")
			w.Holds("v1 ConfigMap b", "data.a", "b")
			w.Require("v1 ConfigMap c")
		})
	}
}

func TestAccountsAndTheirTokenSecretsInOneForEach(t *testing.T) {
	const count = 10
	w := acctest.New(t)
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, `---
{apiVersion: v1, kind: ServiceAccount, metadata: {name: a%[1]d, namespace: "@ns"}}
---
{apiVersion: v1, kind: Secret, type: kubernetes.io/service-account-token,
  metadata: {name: a%[1]d, namespace: "@ns", annotations: {kubernetes.io/service-account.name: a%[1]d}}}
`, i)
	}
	w.File("all.yaml", text.String())
	w.Config(`data "kubectl_path_documents" "all" { pattern = "all.yaml" }`,
		kubectl.from("x", "each.value", "for_each = data.kubectl_path_documents.all.manifests"))
	w.Converges()
	for i := range count {
		w.Await(fmt.Sprintf("v1 Secret a%d", i), func(live object.Object) bool { return live.String("data", "token") != "" })
	}
}

func TestAListAsTheServerSendsItIsApplied(t *testing.T) {
	w := acctest.New(t)
	list := func(name string) string {
		return `{"kind":"ConfigMapList","apiVersion":"v1","metadata":{"resourceVersion":"7"},"items":[{"metadata":{"name":"` + name +
			`","namespace":"@ns","uid":"5d1e4f2c-0000-4000-8000-000000000000","resourceVersion":"5","creationTimestamp":"2024-01-01T00:00:00Z"},"data":{"a":"b"}}]}`
	}
	w.File("single-a.json", list("a"))
	w.File("single-b.json", list("b"))
	w.File("bundle.json", list("c"))
	w.Config(`data "kubectl_path_documents" "all" { pattern = "single-*.json" }`,
		kubectl.from("x", "each.value", "for_each = data.kubectl_path_documents.all.manifests"),
		`resource "kubectl_manifests" "x" { yaml_body = file("bundle.json") }`).Converges()
	for _, name := range []string{"a", "b", "c"} {
		w.Holds("v1 ConfigMap "+name, "data.a", "b")
	}
}

func TestANameThatIsNewInEachApplyReplacesTheObject(t *testing.T) {
	w := acctest.New(t)
	w.Config(`resource "kubernetes_manifest" "x" {
		manifest = { apiVersion = "v1", kind = "Secret", metadata = { name = "x-${uuid()}", namespace = "@ns" } }
	}`).Apply()
	for range 2 {
		before := w.List("v1 Secret")[0].Ref().Name
		w.Apply().Does(actions{manifest.at("x"): "replaced"})
		after := w.List("v1 Secret")
		same(w, "the number of objects", len(after), 1)
		differs(w, "the name", after[0].Ref().Name, before)
	}
}

func TestAnIDFromAnEarlierStateStays(t *testing.T) {
	const (
		own    = "/apis/rbac.authorization.k8s.io/v1/clusterroles/@ns"
		stated = "/apis/rbac.authorization.k8s.io/v1/namespaces/stray/clusterroles/@ns"
	)
	w := acctest.New(t)
	config := func(label string) *acctest.Test {
		return w.Config(kubectl.of("x", `{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: "@ns", namespace: stray, labels: {a: `+label+`}}}`),
			`output "id" { value = kubectl_manifest.x.id }`)
	}
	w.UseIncumbents(toolchain.Hashicorp2)
	config("one").Apply()
	w.Outputs(map[string]string{"id": jsonOf(w.Expand(own))})
	w.UseKubemux()
	w.Settles()
	config("two").Converges()

	// A state may have an id that was taken from the YAML.
	w.File("terraform.tfstate", strings.ReplaceAll(w.Read("terraform.tfstate"), w.Expand(own), w.Expand(stated)))
	w.Settles()
	config("three").Converges().Does(actions{kubectl.at("x"): "updated"})
	w.Outputs(map[string]string{"id": jsonOf(w.Expand(stated))})
}
