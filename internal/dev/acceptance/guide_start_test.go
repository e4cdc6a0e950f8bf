package acceptance

import (
	"encoding/base64"
	"fmt"
	"maps"
	"os"
	"path/filepath"

	"k8s.io/client-go/tools/clientcmd"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/acctest"
	"github.com/kubemux/terraform-provider-kubemux/internal/dev/clouds"
	"github.com/kubemux/terraform-provider-kubemux/internal/dev/toolchain"
)

func followReadme(w *guideRun, blocks []string) {
	delete(w.Env, "KUBE_CONFIG_PATH")
	w.apply(blocks...)
	w.Holds("example.com/v1 Greeting default/hello", "spec.text", "One apply")
}

func followFirstSteps(w *guideRun, blocks []string) {
	const settings = "v1 ConfigMap first-steps/settings"
	delete(w.Env, "KUBE_CONFIG_PATH")
	w.apply(blocks...)
	w.Holds(settings, "data.level", "info")

	w.EditAs("kubectl-patch", settings, `{"data":{"level":"debug"}}`)
	w.converges().Has("ConfigMap first-steps/settings", "data.level")
	w.Holds(settings, "data.level", "info")

	w.Destroy()
	w.Gone(settings, "v1 Namespace first-steps")
}

// Only the example's own arguments lead to the cluster.
func followConnecting(w *guideRun, blocks []string) {
	byContext, byText := blocks[0], blocks[1]
	delete(w.Env, "KUBE_CONFIG_PATH")
	original := w.Read(homeKubeconfig)
	kubeconfig := acctest.Must(clientcmd.Load([]byte(original)))(w.T)
	kubeconfig.Contexts["staging"] = kubeconfig.Contexts[kubeconfig.CurrentContext]
	kubeconfig.CurrentContext = ""
	w.File(homeKubeconfig, string(acctest.Must(clientcmd.Write(*kubeconfig))(w.T)))
	w.apply(byContext, typedSubject.configMap("by-context"))
	w.Holds(theConfigMap, "data.key", "by-context")

	w.Env["TF_VAR_kubeconfig"] = original
	w.apply(byText, typedSubject.configMap("by-text"))
	w.Holds(theConfigMap, "data.key", "by-text")
}

func followLogins(w *guideRun, blocks []string) {
	variables, logins := blocks[0], blocks[1:]
	m := startCloudCluster(w.T)
	w.Test = m.workspace(w.T)
	maps.Copy(w.Env, map[string]string{
		"TF_VAR_endpoint":       m.cluster.Address,
		"TF_VAR_ca_certificate": base64.StdEncoding.EncodeToString(m.cluster.Certificate),
		"AWS_ACCESS_KEY_ID":     clouds.AccessKey("ann"),
		"AWS_SECRET_ACCESS_KEY": clouds.Secret("ann"),
		"GOOGLE_CREDENTIALS":    m.ServiceAccountKey("robot@example.com"),
		"ARM_TENANT_ID":         clouds.Tenant,
		"ARM_CLIENT_ID":         "app",
		"ARM_CLIENT_SECRET":     clouds.Secret("app"),
	})
	w.File("token.sh", `#!/bin/sh
echo '{"apiVersion":"client.authentication.k8s.io/v1","kind":"ExecCredential","status":{"token":"`+w.User.Token+`"}}'`)
	w.Check(os.Chmod(filepath.Join(w.Dir, "token.sh"), 0o700))
	for i, login := range logins {
		value := fmt.Sprint("login-", i)
		w.apply(variables, login, typedSubject.configMap(value))
		w.Holds(theConfigMap, "data.key", value)
	}
}

func followMigration(w *guideRun, blocks []string) {
	objects := []string{theConfigMap, "v1 ConfigMap second"}
	w.UseIncumbents(toolchain.Hashicorp3)
	w.Config(twoConfigMaps()).Apply()
	created := w.uids(objects...)

	w.UseKubemux()
	w.configure(blocks[0], twoConfigMaps())
	w.Do("state", "replace-provider", "-auto-approve", "hashicorp/kubernetes", "kubemux/kubernetes")
	w.Do("state", "replace-provider", "-auto-approve", "alekc/kubectl", "kubemux/kubectl")
	w.converges().Has("No changes")
	same(w.Test, "the UIDs", w.uids(objects...), created)
}

// Only init checks the example's versions, so this installs the provider as a user does.
func followCI(w *guideRun, blocks []string) {
	w.configure(blocks[0], twoConfigMaps())
	w.Check(w.Install(w.T.Context(), acctest.Kubemux, "kubemux/kubernetes", "kubemux/kubectl"))
	w.converges()
	w.Holds(theConfigMap, "data.key", "value")
	w.Holds("v1 ConfigMap second", "data.key", "value")
}

const importable = `{apiVersion: v1, kind: Namespace, metadata: {name: shop}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: settings, namespace: default}, data: {mode: live}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: shop, labels: {app: web}}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: web, image: web}]}
`

func followImport(w *guideRun, blocks []string) {
	const web = "apps/v1 Deployment shop/web"
	oneObject, query := blocks[0], blocks[1]
	w.Put(importable)
	existing := w.uids("v1 ConfigMap default/settings", web)
	w.apply(oneObject).Has("1 imported, 0 added")

	w.File("shop.tfquery.hcl", query)
	w.Do("validate", "-query")
	w.Do("query", "-generate-config-out=found.tf")
	w.applied += query
	w.converges().Has("1 imported, 0 added")
	w.Holds(web, "spec.template.spec.containers[0].image", "web")
	same(w.Test, "the UIDs", w.uids("v1 ConfigMap default/settings", web), existing)
}
