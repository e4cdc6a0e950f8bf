package acceptance

import (
	"fmt"
	"strings"
	"testing"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/acctest"
	"github.com/kubemux/terraform-provider-kubemux/internal/dev/providertest"
)

// These are the cases of fields in which Terraform has a part: what it prints, and what it has saved when it dies.

func TestTerraformPrintsNoRotatedPassword(t *testing.T) {
	w := acctest.New(t)
	body := func(name string) string {
		return fmt.Sprintf(`{ apiVersion = "v1", kind = "PodTemplate", metadata = { name = %q, namespace = "@ns" }, template = { spec = {
  containers = [{ name = "app", image = "app", env = [{ name = "DB_PASSWORD", value = var.value }] }] } } }`, name)
	}
	w.Config(`variable "value" { sensitive = true }`,
		`resource "kubernetes_manifest" "m" {`+"\nmanifest = "+body("m")+"\n}",
		`resource "kubectl_manifest" "k" {`+"\nyaml_body = yamlencode("+body("k")+")\n}",
		`resource "kubectl_manifests" "b" {`+"\nyaml_body = yamlencode("+body("b")+")\n}",
	)
	for _, value := range []string{"first-telltale", "second-telltale"} {
		w.Env["TF_VAR_value"] = value
		w.Converges().Lacks("telltale")
	}
	for _, name := range []string{"m", "k", "b"} {
		w.Holds("v1 PodTemplate "+name, "template.spec.containers[0].env[0].value", "second-telltale")
	}
	w.Do("plan", "-destroy").Lacks("telltale")
}

func TestAnImportBlockPrintsNoMaskedField(t *testing.T) {
	w := acctest.New(t)
	w.Put(configMap("x", "{licence: telltale}"))
	w.Config(`import {
  to = kubernetes_manifest.x
  id = "apiVersion=v1,kind=ConfigMap,namespace=@ns,name=x"
}
resource "kubernetes_manifest" "x" {
  manifest         = { apiVersion = "v1", kind = "ConfigMap", metadata = { name = "x", namespace = "@ns" }, data = { licence = sensitive("telltale") } }
  sensitive_fields = ["data.licence"]
}`).Converges().Lacks("telltale")
}

func TestWhatAKilledUpdateOfABundleAddedGoes(t *testing.T) {
	w := acctest.New(t)
	const container = "{name: app, image: app}"
	before := deployment("x", 1, container, "")
	w.Config(providertest.Bundle.Resource("b", before)).Apply()

	// Without its account the rollout never ends.
	stuck := strings.Replace(before, "containers:", "hostNetwork: true, serviceAccountName: absent, containers:", 1)
	w.Config(providertest.Bundle.Resource("b", stuck+"\n---\n"+configMap("x", "{a: b}")))
	// Under the meter the provider is our own process, so none outlives the kill.
	acctest.Must(w.Meter(w.T.Context(), "kubectl", func() error {
		process, finish := start(w, func() bool { return strings.Contains(jsonOf(w.Require(theDeployment)["spec"]), "hostNetwork") })
		defer finish()
		return process.Kill()
	}))(w.T)
	w.Holds(theConfigMap, "data.a", "b")

	w.Config(providertest.Bundle.Resource("b", before)).Converges().Has("hostNetwork")
	w.Holds(theDeployment, "spec.template.spec.hostNetwork", "null", "spec.template.spec.serviceAccountName", "null")
	w.Gone(theConfigMap)
}
