package acceptance

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/acctest"
	"github.com/kubemux/terraform-provider-kubemux/internal/dev/toolchain"
	"github.com/kubemux/terraform-provider-kubemux/internal/dev/workspace"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

var recordWith = flag.String("fixtures.binary", "", "the provider that writes the fixtures that are missing")

// releases each have a folder in testdata.
var releases = []string{"41efeb9", "dfdcf90"}

// fixture is a state that an earlier release wrote, with the objects as that release left them.
type fixture struct {
	release string
	storage string
}

func (f fixture) path(name string) string { return filepath.Join("testdata", f.release, name) }

func (f fixture) statePath() string { return f.path(f.storage + ".tfstate") }

func (f fixture) objectsPath() string { return f.path(f.storage + ".objects.jsonl") }

// hasRelease reports whether the configuration also has a bundle with hooks and rules, and a patch that restores.
func (f fixture) hasRelease() bool { return f.release != "41efeb9" }

// fixtureCRDs names the CRDs of a fixture's configuration.
var fixtureCRDs = []string{
	"apiextensions.k8s.io/v1 CustomResourceDefinition widgets.kubectl.@ns.example.com",
	"apiextensions.k8s.io/v1 CustomResourceDefinition widgets.manifest.@ns.example.com",
	"apiextensions.k8s.io/v1 CustomResourceDefinition widgets.bundled.@ns.example.com",
}

// configure sets the workspace up with the fixture's configuration and namespace.
func (f fixture) configure(w *acctest.Test) {
	w.UseCLI(toolchain.Terraform)
	w.Namespace = f.storage + "-" + f.release
	w.Put(`{apiVersion: v1, kind: Namespace, metadata: {name: "@ns"}}`)
	w.Env["TF_VAR_namespace"] = w.Namespace
	w.Env["TF_VAR_storage"] = f.storage
	for _, name := range []string{"main.tf", "crd.yaml"} {
		w.File(name, string(acctest.Must(os.ReadFile(f.path(name)))(w.T)))
	}
}

// recordIfMissing lets another binary apply the configuration, and keeps what it leaves.
func (f fixture) recordIfMissing(w *acctest.Test, binary string) {
	_, err := os.Stat(f.statePath())
	if !errors.Is(err, fs.ErrNotExist) {
		return
	}
	w.Put(configMap("foreign", "{theirs: kept, restored: original}"))
	w.Check(w.Use(workspace.Providers{Kubernetes: binary, Kubectl: binary}))
	w.Converges()
	w.UseKubemux()

	all := slices.Concat(w.List("v1 ConfigMap"), w.List("v1 Secret"), w.List("apps/v1 Deployment"))
	for _, name := range fixtureCRDs {
		all = append(all, w.Require(name))
	}
	var lines bytes.Buffer
	for _, live := range all {
		if live.Ref().Name != "kube-root-ca.crt" {
			lines.WriteString(jsonOf(live) + "\n")
		}
	}
	w.Check(os.WriteFile(f.objectsPath(), lines.Bytes(), 0o644))
	w.Check(os.WriteFile(f.statePath(), []byte(w.Read("terraform.tfstate")), 0o644))
}

// restore puts the state and the objects in place. UIDs must survive, since they salt the state's digests.
func (f fixture) restore(w *acctest.Test) {
	for line := range bytes.Lines(acctest.Must(os.ReadFile(f.objectsPath()))(w.T)) {
		saved := acctest.Must(object.FromJSON(line))(w.T)
		w.Check(w.Cluster.Restore(w.T.Context(), saved))
	}
	state := acctest.Must(os.ReadFile(f.statePath()))(w.T)
	w.Check(os.WriteFile(w.StateFile(), state, 0o600))
}

func TestTheStatesOfEarlierReleasesCarryOn(t *testing.T) {
	t.Parallel()
	for _, release := range releases {
		for _, mode := range []string{"auto", "hash"} {
			t.Run(release+"/"+mode, func(t *testing.T) {
				w := acctest.New(t)
				f := fixture{release: release, storage: mode}
				f.configure(w)
				if *recordWith != "" {
					f.recordIfMissing(w, *recordWith)
				}
				f.restore(w)
				w.Text(w.Read("terraform.tfstate")).Has(marker)
				w.Do("plan", "-refresh=false", "-detailed-exitcode").Lacks("damaged")
				w.Settles().Lacks("damaged")
				checkFixtureDrift(w)
				f.restore(w)
				f.checkEdit(w)
				if f.hasRelease() {
					checkFixtureRelease(w)
				}
			})
		}
	}
}

// checkFixtureDrift shows that the empty plan came from a comparison.
func checkFixtureDrift(w *acctest.Test) {
	for _, name := range fixtureCRDs {
		w.Edit(name, `[{"op":"replace","path":"/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/size/description","value":"By hand."}]`)
	}
	w.Edit("v1 Secret kubectl", `{"stringData":{"one":"by hand"}}`)
	w.Do("plan").Does(actions{
		kubectl.at("crd"):    "updated",
		kubectl.at("secret"): "updated",
		manifest.at("crd"):   "updated",
		theBundle:            "updated",
	})
}

// checkEdit applies the second edition, which must remove what only the first one set.
func (f fixture) checkEdit(w *acctest.Test) {
	w.Require("v1 ConfigMap leaving")
	w.Env["TF_VAR_edition"] = "two"
	changed := 11
	if f.hasRelease() {
		changed++
	}
	w.Converges().Has(fmt.Sprintf("0 added, %d changed, 0 destroyed", changed)).Lacks("Job " + w.Namespace + "/expiring")
	for _, name := range []string{"typed", "foreign", "manifest", "client-side", "server-side", "bundled"} {
		w.Holds("v1 ConfigMap "+name, "data.one", "null", "data.two", "set")
	}
	for _, name := range []string{"typed", "kubectl", "bundled"} {
		w.Holds("v1 Secret "+name, "data.one", "null", "data.two", "c2V0")
	}
	for _, name := range fixtureCRDs {
		w.Holds(name, sizePath, "Edition two.")
	}
	w.Holds("v1 ConfigMap foreign", "data.theirs", "kept")
	w.Holds("apps/v1 Deployment typed", "spec.template.spec.containers[0].image", "app:two")
	w.Gone("v1 ConfigMap leaving")
}

// checkFixtureRelease follows the edit. The hook has run again, and a destroy still knows what to keep and to put back.
func checkFixtureRelease(w *acctest.Test) {
	w.Holds("v1 ConfigMap hook", "data.one", "null", "data.two", "set")
	w.Holds("v1 ConfigMap ruled", "data.two", "set", "data.rule", "applied")
	w.Holds("v1 ConfigMap foreign", "data.restored", "patched")
	w.Do("destroy", "-target=kubectl_manifests.release", "-target=kubernetes_manifest_patch.restoring")
	w.Holds("v1 ConfigMap foreign", "data.restored", "original")
	w.Gone("v1 ConfigMap ruled")
	w.Require("v1 ConfigMap spared")
	w.Require("v1 ConfigMap synced")
}
