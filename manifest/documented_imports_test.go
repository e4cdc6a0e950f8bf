package manifest_test

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/kubetest"
	"github.com/kubemux/terraform-provider-kubemux/internal/dev/providertest"
)

const resourcePages = "../docs/resources"

var importCommand = regexp.MustCompile(`(?m)^terraform import (\S+) (\S+)$`)

// documentedImports returns the commands on a resource's page, each with its address at 1 and its id at 2.
func documentedImports(t *testing.T, resourceType string) [][]string {
	page := filepath.Join(resourcePages, strings.TrimPrefix(resourceType, "kubernetes_")+".md")
	return importCommand.FindAllStringSubmatch(string(kubetest.Must(os.ReadFile(page))(t)), -1)
}

// importAsDocumented imports the objects of the examples into an empty state, with the commands on the types' pages.
func importAsDocumented(w *workspace, types []string) {
	for _, address := range w.Addresses() {
		w.Forget(address)
	}
	for _, name := range types {
		commands := documentedImports(w.T, name)
		same(w, "the number of import commands of "+name, len(commands), 1)
		same(w, "the documented address", commands[0][1], name+".example")
		w.Import(commands[0][1], commands[0][2])
	}
}

// putHelmRecord leaves what Helm does of a release without objects.
func putHelmRecord(w *workspace, name string) {
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	kubetest.Must(packer.Write([]byte(`{"version": 1, "chart": {"metadata": {"name": "web", "version": "1.0.0"}}}`)))(w.T)
	w.Check(packer.Close())
	w.Put(fmt.Sprintf(`{apiVersion: v1, kind: Secret, stringData: {release: %q},
		metadata: {name: record, namespace: "@ns", labels: {owner: helm, name: %s, status: deployed, version: "1"}}}`,
		base64.StdEncoding.EncodeToString(packed.Bytes()), name))
}

// TestEveryTypedResourceMovesToAManifest tries the pages of the typed resources, because it has their objects.
func TestTheOtherResourcesImportAsTheirPagesSay(t *testing.T) {
	w := providertest.New(t)
	w.Put(providertest.Deployment("web", "web:1"))
	putHelmRecord(w, "web")
	toTheDeployment := regexp.MustCompile(`DaemonSet|kube-system|shop|aws-node|proxy`)
	replacements := map[string]string{"DaemonSet": "Deployment", "kube-system": w.Namespace, "shop": w.Namespace, "aws-node": "web", "proxy": "web"}
	typed := slices.Concat(wholeTypes(t, false), wholeTypes(t, true))

	for _, page := range kubetest.Must(os.ReadDir(resourcePages))(t) {
		name := strings.TrimSuffix(page.Name(), ".md")
		if !strings.HasPrefix(name, "kubectl_") {
			name = "kubernetes_" + name
		}
		if slices.Contains(typed, name) {
			continue
		}
		commands := documentedImports(t, name)
		if len(commands) == 0 {
			refusal := w.TryImport(name+".example", "web").Errors
			if !strings.Contains(refusal, "support import") {
				t.Errorf("the page of %s has no import section, but an import gives %q", name, refusal)
			}
		}
		for _, command := range commands {
			id := toTheDeployment.ReplaceAllStringFunc(command[2], func(old string) string { return replacements[old] })
			w.Fork().Import(command[1], id)
		}
	}
}
