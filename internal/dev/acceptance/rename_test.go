package acceptance

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/acctest"
)

func TestAChangedKeyWarnsUntilItIsMoved(t *testing.T) {
	w := acctest.New(t)
	keyed := func(key string) string {
		return fmt.Sprintf(`
resource "kubernetes_config_map_v1" "x" {
  for_each = toset([%[1]q])
  metadata {
    name      = "typed"
    namespace = "@ns"
  }
}
resource "kubectl_manifest" "x" {
  for_each  = toset([%[1]q])
  yaml_body = "{apiVersion: v1, kind: ConfigMap, metadata: {name: body, namespace: @ns}}"
}
`, key) + idlePolicy("x", fmt.Sprintf("for_each = toset([%q])", key))
	}
	moved := func(address string) string {
		return fmt.Sprintf("moved {\nfrom = %[1]s[\"old\"]\nto = %[1]s[\"new\"]\n}", address)
	}
	const warning = "created under another"
	named := warning + ": ConfigMap " + w.Namespace
	w.Config(keyed("old")).Apply()
	w.Do("plan", `-replace=kubernetes_config_map_v1.x["old"]`, `-replace=kubectl_manifest.x["old"]`).Lacks(warning)
	w.Config(keyed("new")).Do("plan").Has(named+"/typed", named+"/body", warning+": ValidatingAdmissionPolicy", "`moved`")
	w.Config(keyed("new"), moved("kubernetes_config_map_v1.x"), moved("kubectl_manifest.x"), moved("kubernetes_validating_admission_policy_v1.x"))
	w.Do("plan").Lacks(warning)
}

const dataRefusal = "The plan would delete data that is still wanted"

func TestTerraformDoesNotDeleteWantedData(t *testing.T) {
	w := acctest.New(t)
	w.UseCLI(newCLI)
	const claim = `{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data, namespace: "@ns"},
  spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}`
	files := kubectl.from("files", `file("files/${each.key}")`, `for_each = fileset("files", "*.yaml")`)
	counted := func(names string) string {
		return fmt.Sprintf("resource \"kubernetes_namespace_v1\" \"n\" {\ncount = length(%[1]s)\nmetadata { name = %[1]s[count.index] }\n}", names)
	}
	both := counted(`["@ns-a", "@ns-b"]`)
	w.Check(os.Mkdir(filepath.Join(w.Dir, "files"), 0o700))
	w.File("files/old.yaml", widgets(1000))
	w.Config(files, both, kubectl.of("claim", claim)).Apply()
	w.Put(widget("{size: 1}"))
	uids := func() string {
		return w.UID(theWidget) + w.UID("v1 Namespace @ns-b") + w.UID("v1 PersistentVolumeClaim data")
	}
	before := uids()

	w.Check(os.Rename(filepath.Join(w.Dir, "files", "old.yaml"), filepath.Join(w.Dir, "files", "new.yaml")))
	w.Config(files, counted(`["@ns-b"]`), bundle("all", claim)).Fails("apply").Has(dataRefusal,
		"CustomResourceDefinition widgets.", "Namespace "+w.Namespace+"-b", "PersistentVolumeClaim "+w.Namespace+"/data", "moved {", "removed {")

	// The blocks that the errors show.
	w.Config(files, both, bundle("all", claim),
		"moved {\nfrom = kubectl_manifest.files[\"old.yaml\"]\nto = kubectl_manifest.files[\"new.yaml\"]\n}",
		"removed {\nfrom = kubectl_manifest.claim\nlifecycle {\ndestroy = false\n}\n}").Converges()
	w.Do("apply", "-replace=kubectl_manifests.all")
	same(w, "the UIDs", uids(), before)

	// The refresh of a destroy is a plan of the configuration, and a provider cannot tell it from any other.
	w.Config(files, counted(`["@ns-b"]`), bundle("renamed", claim)).Do("destroy", "-refresh=false")
	w.Gone(theCRD, "v1 Namespace @ns-b", "v1 PersistentVolumeClaim data")
}

func TestCreateBeforeDestroyKeepsData(t *testing.T) {
	w := acctest.New(t)
	const early = "lifecycle { create_before_destroy = true }"
	namespace := func(name string) string {
		return `{apiVersion: v1, kind: Namespace, metadata: {name: "@ns-` + name + `"}}`
	}
	w.Config(kubectl.of("a", namespace("a"), early), bundle("b", namespace("b"), early)).Apply()
	before := w.UID("v1 Namespace @ns-a") + w.UID("v1 Namespace @ns-b")
	w.Do("apply", "-replace=kubectl_manifest.a", "-replace=kubectl_manifests.b")
	w.Settles()
	w.Holds("v1 Namespace @ns-a", "status.phase", "Active")
	same(w, "the UIDs", w.UID("v1 Namespace @ns-a")+w.UID("v1 Namespace @ns-b"), before)
	w.Destroy()
	w.Gone("v1 Namespace @ns-a", "v1 Namespace @ns-b")
}

func TestTheTwoProvidersSeeEachOthersPlans(t *testing.T) {
	w := acctest.New(t)
	const inner = "v1 Namespace @ns-a"
	typedNamespace := `resource "kubernetes_namespace_v1" "a" {
		metadata { name = "@ns-a" }
	}`
	namespace := `{apiVersion: v1, kind: Namespace, metadata: {name: "@ns-a"}}`
	claim := kubectl.of("claim", `{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data, namespace: "@ns-a"},
  spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}`)
	w.Config(typedNamespace, claim).Converges()
	uid := w.UID(inner)

	w.Config(bundle("all", namespace)).Fails("apply").Has(dataRefusal, "from = kubernetes_namespace_v1.OLD")
	w.Config(claim).Fails("apply").Has(dataRefusal, "and with it PersistentVolumeClaim")
	w.Config(typedNamespace, claim, kubectl.of("second", namespace)).Apply()
	w.Config(typedNamespace, claim).Fails("apply").Has(dataRefusal, "from = kubectl_manifest.OLD")
	w.Holds(inner, "metadata.uid", uid, "status.phase", "Active")

	// A destroy plans the configuration first, and that plan holds all that the second one deletes.
	w.Config(typedNamespace, claim, kubectl.of("second", namespace)).Destroy()
	w.Gone(inner)
	commands := acctest.Must(os.ReadDir(filepath.Join(w.Dir, ".terraform", "kubemux")))(t)
	same(w, "the number of commands whose files are left", len(commands), 1)
}
