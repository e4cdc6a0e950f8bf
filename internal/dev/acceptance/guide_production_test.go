package acceptance

import (
	"encoding/base64"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/acctest"
)

const shopNamespace = "v1 Namespace shop"

func followRename(w *guideRun, blocks []string) {
	named := func(name string) string {
		return fmt.Sprintf("resource \"kubernetes_namespace_v1\" %q {\nmetadata { name = \"shop\" }\n}", name)
	}
	w.apply(named("shop"))
	created := w.UID(shopNamespace)
	w.Config(named("store")).Fails("plan").Has("The plan would delete data that is still wanted")
	w.apply(named("store"), blocks[0])
	same(w.Test, "the UID", w.UID(shopNamespace), created)
}

// holdsPassword checks a Secret, and that state lacks its value.
func (w *guideRun) holdsPassword(secret, password string) {
	w.T.Helper()
	encoded := base64.StdEncoding.EncodeToString([]byte(password))
	w.Holds(secret, "data.password", encoded)
	w.Text(w.Read("terraform.tfstate")).Lacks(password, encoded)
}

func followRotation(w *guideRun, blocks []string) {
	const secret, web = "v1 Secret shop/db", "apps/v1 Deployment shop/web"
	w.File("web.yaml", importable[strings.LastIndex(importable, "apiVersion"):])
	w.Put(`{apiVersion: v1, kind: Namespace, metadata: {name: shop}}`)
	w.Env["TF_VAR_db_password"] = "first-otter"
	w.apply(blocks[0])
	w.holdsPassword(secret, "first-otter")

	w.Env["TF_VAR_db_password"] = "second-heron"
	w.apply(strings.Replace(blocks[0], "data_wo_revision = 1", "data_wo_revision = 2", 1))
	w.holdsPassword(secret, "second-heron")
	w.Holds(web, "spec.template.metadata.annotations.db-revision", "2")
}

// readerRights are all that the guide asks for.
const readerRights = `{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: reader},
  rules: [{apiGroups: [""], resources: [configmaps], verbs: [get, list]}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: reader},
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: reader}, subjects: [{kind: User, name: %s}]}`

func followDriftCheck(w *guideRun, _ []string) {
	page := acctest.Must(os.ReadFile("../../../docs/guides/drift.md"))(w.T)
	script := string(regexp.MustCompile("(?s)```sh\n(.*?)```").FindSubmatch(page)[1])
	check := func(status int, parts ...string) {
		w.T.Helper()
		before := w.Read("terraform.tfstate")
		command := exec.CommandContext(w.T.Context(), "sh", "-ec", script)
		command.Dir = w.Dir
		command.Env = append(w.Environ(), "PATH="+filepath.Dir(w.CLI))
		output, _ := command.CombinedOutput()
		w.Text(string(output)).Has(parts...)
		same(w.Test, "the exit status", command.ProcessState.ExitCode(), status)
		same(w.Test, "the state", w.Read("terraform.tfstate"), before)
	}
	w.apply(typedSubject.configMap("value"), bundle("all", configMap("second", "{key: value}")),
		`data "kubectl_file_documents" "any" { content = "{apiVersion: v1, kind: Namespace, metadata: {name: any}}" }`)
	reader := w.Cluster.NewUser()
	w.Put(fmt.Sprintf(readerRights, reader.Name))
	w.As(reader)
	check(0, "No drift")

	w.EditAs("some-controller", theConfigMap, `{"metadata":{"annotations":{"seen":"yes"}}}`)
	check(0, "No drift")

	w.EditAs("kubectl-edit", "v1 ConfigMap second", `{"data":{"key":"edited"}}`)
	check(2, "Drift:", "/second", "data.key")

	w.As(w.Cluster.NewUser())
	check(1, "The check itself failed")
}

func followProduction(w *guideRun, _ []string) {
	const secret, shop = "v1 Secret shop/database", "apps/v1 Deployment shop/shop"
	w.File("versions.tf", "")
	w.Check(os.CopyFS(w.Dir, os.DirFS("../../../examples/production")))
	delete(w.Env, "KUBE_CONFIG_PATH")
	w.Env["TF_VAR_context"] = "test"
	w.Env["TF_VAR_cluster_id"] = "another"
	w.Env["TF_VAR_database_password"] = "first-otter"
	w.Check(w.Install(w.T.Context(), acctest.Kubemux, "kubemux/kubernetes", "kubemux/kubectl"))
	w.Fails("apply").Has("The cluster is not the configured one")
	w.Gone(shopNamespace)

	w.Env["TF_VAR_cluster_id"] = w.UID("v1 Namespace kube-system")
	w.Converges().Lacks("The API server warns")
	w.holdsPassword(secret, "first-otter")
	w.Holds(shop, "status.readyReplicas", "3")
	w.Holds("v1 ServiceAccount shop/default", "automountServiceAccountToken", "false")
	w.Holds("apps/v1 Deployment backup-system/backup-operator", "status.readyReplicas", "2")
	w.Holds("backup.example.com/v1 BackupSchedule shop/weekly", "spec.keep", "8")

	w.Env["TF_VAR_database_password"] = "second-heron"
	w.File("main.tf", strings.Replace(w.Read("main.tf"), "data_wo_revision = 1", "data_wo_revision = 2", 1))
	w.Converges()
	w.holdsPassword(secret, "second-heron")
	w.Holds(shop, "spec.template.metadata.annotations.database-revision", "2")

	w.Fails("destroy").Has("prevent_destroy")
	w.Require(secret)
}
