package legacy_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/providertest"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

const (
	typedWeb    = "apps/v1 Deployment web"
	typedWebPod = "spec.template.spec."
)

func typedWebConfig(pod, container string) string {
	return fmt.Sprintf(`resource "kubernetes_deployment_v1" "web" {
  wait_for_rollout = false
  metadata {
    name      = "web"
    namespace = "@ns"
  }
  spec {
    replicas = 0
    selector { match_labels = { app = "web" } }
    template {
      metadata { labels = { app = "web" } }
      spec {
        %s
        container {
          name  = "web"
          image = "web"
          %s
        }
      }
    }
  }
}`, pod, container)
}

// injectAsAdmission edits the pod template and leaves the owners as they were, which is what admission does.
func injectAsAdmission(w *providertest.Workspace, spec string) {
	before := object.JSON(w.Require(typedWeb).List("metadata", "managedFields"))
	w.EditAs("injector", typedWeb, `{"spec":{"template":{"spec":`+spec+`}}}`)
	w.Edit(typedWeb, `{"metadata":{"managedFields":`+string(before)+`}}`)
}

func TestTypedKeepsWhatAdmissionAdds(t *testing.T) {
	w := providertest.New(t)
	w.Config(typedWebConfig(`toleration { key = "one" }`, "")).Converges()
	injectAsAdmission(w, `{"securityContext":{"seccompProfile":{"type":"RuntimeDefault"}},
		"tolerations":[{"key":"one","operator":"Equal"},{"key":"injected","operator":"Exists"}]}`)
	w.EditAs("kubectl-rollout", typedWeb, `{"spec":{"template":{"metadata":{"annotations":{"kubectl.kubernetes.io/restartedAt":"now"}}}}}`)
	w.Settles()

	w.Config(typedWebConfig(`toleration { key = "two" }`, "")).Converges()
	w.Holds(typedWeb, typedWebPod+"tolerations[0].key", "two", typedWebPod+"tolerations[1].key", "injected",
		typedWebPod+"securityContext.seccompProfile.type", "RuntimeDefault",
		"spec.template.metadata.annotations", `{"kubectl.kubernetes.io/restartedAt":"now"}`)

	w.Config(typedWebConfig("", "")).Converges()
	w.Holds(typedWeb, typedWebPod+"tolerations", `[{"key":"injected","operator":"Exists"}]`)

	w.Forget("kubernetes_deployment_v1.web")
	w.Import("kubernetes_deployment_v1.web", w.Expand("@ns/web"))
	if got := w.Attribute("kubernetes_deployment_v1.web", "spec.0.template.0.spec.0.toleration.0.key"); got != "injected" {
		t.Errorf("the import read the toleration %q", got)
	}
}

func TestTypedRepairsWhatAPersonAdds(t *testing.T) {
	w := providertest.New(t)
	w.Config(typedWebConfig("toleration { key = \"one\" }\nnode_selector = { a = \"b\" }", "")).Converges()
	for path, value := range map[string]string{
		"tolerations/-":    `{"key":"byhand","operator":"Exists"}`,
		"nodeSelector/c":   `"byhand"`,
		"containers/0/env": `[{"name":"byhand"}]`,
		"subdomain":        `"byhand"`,
	} {
		w.EditAs("kubectl-edit", typedWeb, `[{"op":"add","path":"/spec/template/spec/`+path+`","value":`+value+`}]`)
		w.Converges()
		if strings.Contains(string(object.JSON(w.Require(typedWeb)["spec"])), "byhand") {
			t.Errorf("%s was not repaired", path)
		}
	}
}

func TestTypedKeepsACABundle(t *testing.T) {
	w := providertest.New(t)
	config := `resource "kubernetes_validating_webhook_configuration_v1" "x" {
  metadata { name = "@ns" }
  webhook {
    name                      = "x.example.com"
    admission_review_versions = ["v1"]
    side_effects              = "None"
    timeout_seconds           = %d
    client_config { url = "https://127.0.0.1:1/" }
  }
}`
	hook := "admissionregistration.k8s.io/v1 ValidatingWebhookConfiguration " + w.Expand("@ns")
	w.Config(fmt.Sprintf(config, 5)).Converges()
	w.EditAs("cainjector", hook, `[{"op":"add","path":"/webhooks/0/clientConfig/caBundle","value":"Y2E="}]`)
	w.Settles()
	w.Config(fmt.Sprintf(config, 6)).Converges()
	w.Holds(hook, "webhooks[0].clientConfig.caBundle", "Y2E=", "webhooks[0].timeoutSeconds", "6")
}

func TestTypedImportLeavesWaitsOpen(t *testing.T) {
	w := providertest.New(t)
	const address = "kubernetes_service_v1.x"
	config := `resource "kubernetes_service_v1" "x" {
  wait_for_load_balancer = %t
  metadata {
    name      = "x"
    namespace = "@ns"
  }
  spec {
    port { port = %d }
  }
}`
	w.Config(fmt.Sprintf(config, false, 80)).Converges()
	for i, waits := range []bool{false, true} {
		w.Forget(address)
		w.Config(fmt.Sprintf(config, waits, 80+i))
		w.Import(address, w.Expand("@ns/x"))
		w.Settles()
		w.Config(fmt.Sprintf(config, waits, 81+i)).Converges()
		if got := w.Attribute(address, "wait_for_load_balancer"); got != fmt.Sprint(waits) {
			t.Errorf("after an update, state has %s, want %t", got, waits)
		}
	}
}

// When our last key leaves a map, our manager keeps a claim that looks like one on the whole map.
func TestTypedKeepsOthersKeysAfterItsLastKeyHasGone(t *testing.T) {
	const name = "v1 ConfigMap x"
	config := func(entries string) string {
		return fmt.Sprintf(`resource "kubernetes_config_map_v1" "x" {
  metadata {
    name        = "x"
    namespace   = "@ns"
    labels      = %[1]s
    annotations = %[1]s
  }
  data = %[1]s
}`, entries)
	}
	w := providertest.New(t)
	w.Config(config(`{ own = "1" }`)).Converges()
	w.EditAs("operator", name, `{"metadata":{"labels":{"theirs":"1"},"annotations":{"theirs":"1"}},"data":{"theirs":"1"}}`)
	w.Config(config("null")).Converges()
	const theirs = `{"theirs":"1"}`
	w.Holds(name, "metadata.labels", theirs, "metadata.annotations", theirs, "data", theirs)

	w.EditAs("kubectl-edit", name, `{"data":{"mine":"1"}}`)
	w.Converges()
	w.Holds(name, "data", theirs)
}

func TestTypedKeepsAControllersKeyInASecret(t *testing.T) {
	const (
		name    = "v1 Secret x"
		address = "kubernetes_secret_v1.x"
	)
	config := func(data string) string {
		return "resource \"kubernetes_secret_v1\" \"x\" {\nmetadata {\nname = \"x\"\nnamespace = \"@ns\"\n}\n" + data + "\n}"
	}
	w := providertest.New(t)
	w.Config(config(`data = { own = "a" }`)).Converges()
	w.EditAs("operator", name, `{"data":{"theirs":"YQ=="}}`)
	w.Settles()

	w.EditAs("kubectl-edit", name, `{"data":{"mine":"YQ==","own":"eg=="}}`)
	w.Config(config(`data = { own = "b" }`)).Converges()
	w.Holds(name, "data", `{"own":"Yg==","theirs":"YQ=="}`)

	// Without data in the configuration, the attribute reads what others fill in.
	w.Config(config("")).Converges()
	w.Holds(name, "data", `{"theirs":"YQ=="}`)
	w.Refresh()
	if got := w.Attribute(address, "data.theirs"); got != "a" {
		t.Errorf("data.theirs reads as %q", got)
	}

	w.Config(config(`data = { own = "c", theirs = "a" }`)).Converges()
	w.Holds(name, "data", `{"own":"Yw==","theirs":"YQ=="}`)
}

func TestTypedKeepsAControllersKeyBesideNewValues(t *testing.T) {
	for name, each := range map[string]struct{ before, after string }{
		"a new revision": {
			"data_wo = { old = \"a\" }\ndata_wo_revision = 1",
			"data_wo = { own = \"a\" }\ndata_wo_revision = 2",
		},
		"the first data": {"", `data = { own = "a" }`},
	} {
		t.Run(name, func(t *testing.T) {
			w := providertest.New(t)
			w.Config(typedX("secret_v1", each.before)).Converges()
			w.EditAs("operator", "v1 Secret x", `{"data":{"theirs":"YQ=="}}`)
			w.Settles()
			w.Config(typedX("secret_v1", each.after)).Converges()
			w.Holds("v1 Secret x", "data", `{"own":"YQ==","theirs":"YQ=="}`)
		})
	}
}

func TestTypedKeepsARestartFromBeforeAnImport(t *testing.T) {
	const address = "kubernetes_deployment_v1.web"
	w := providertest.New(t)
	w.Config(typedWebConfig("", "")).Converges()
	w.EditAs("kubectl-rollout", typedWeb, `{"spec":{"template":{"metadata":{"annotations":{"kubectl.kubernetes.io/restartedAt":"now"}}}}}`)
	w.Forget(address)
	w.Import(address, w.Expand("@ns/web"))
	w.Settles()
}

func TestTypedKeepsAnInjectedPullSecret(t *testing.T) {
	w := providertest.New(t)
	w.Config(typedWebConfig(`image_pull_secrets { name = "own" }`, "")).Converges()
	injectAsAdmission(w, `{"imagePullSecrets":[{"name":"own"},{"name":"injected"}]}`)
	w.Settles()
	w.Config(typedWebConfig(`image_pull_secrets { name = "other" }`, "")).Converges()
	w.Holds(typedWeb, typedWebPod+"imagePullSecrets", `[{"name":"other"},{"name":"injected"}]`)
}

// The list is owned whole, so after our edit nothing shows who added the item.
func TestTypedKeepsAControllersPullSecretInAnAccount(t *testing.T) {
	const name = "v1 ServiceAccount x"
	w := providertest.New(t)
	w.Config(typedX("service_account_v1", "")).Converges()
	w.EditAs("operator", name, `{"imagePullSecrets":[{"name":"theirs"}]}`)
	w.Config(typedX("service_account_v1", `image_pull_secret { name = "own" }`)).Converges()
	w.Holds(name, "imagePullSecrets", `[{"name":"own"},{"name":"theirs"}]`)
	w.Config(typedX("service_account_v1", "")).Converges()
	w.Holds(name, "imagePullSecrets", `[{"name":"theirs"}]`)
}

func TestTypedRemovesAKeyOfASecretThatAScriptMade(t *testing.T) {
	w := providertest.New(t)
	w.Create("script", w.Object(`{apiVersion: v1, kind: Secret, metadata: {name: x, namespace: "@ns"}, stringData: {old: a}}`))
	w.Config(typedX("secret_v1", `data = { old = "a" }`))
	w.Import("kubernetes_secret_v1.x", w.Expand("@ns/x"))
	w.Config(typedX("secret_v1", `data = { new = "a" }`)).Converges()
	w.Holds("v1 Secret x", "data", `{"new":"YQ=="}`)
}

func TestTypedSettlesOnARestartThatIsCopiedIntoItsConfig(t *testing.T) {
	w := providertest.New(t)
	config := typedWebConfig("", "")
	w.Config(config).Converges()
	w.EditAs("kubectl-rollout", typedWeb, `{"spec":{"template":{"metadata":{"annotations":{"kubectl.kubernetes.io/restartedAt":"now"}}}}}`)
	const labels = `metadata { labels = { app = "web" } }`
	const annotated = "metadata {\nlabels = { app = \"web\" }\nannotations = { \"kubectl.kubernetes.io/restartedAt\" = \"now\" }\n}"
	w.Config(strings.Replace(config, labels, annotated, 1)).Converges()
}
