package acceptance

import (
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/acctest"
	"github.com/kubemux/terraform-provider-kubemux/internal/dev/testcluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/dev/toolchain"
)

// newCLI is for the tests of what the oldest CLI lacks, such as import blocks.
var newCLI = func() toolchain.Program {
	if os.Getenv("KUBEMUX_TEST_CLI") == "tofu" {
		return toolchain.OpenTofu
	}
	return toolchain.Terraform
}()

func pemOf(certificate *x509.Certificate) []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate.Raw})
}

func inBothProviders(arguments string) string {
	return fmt.Sprintf("provider \"kubernetes\" {\n%s\n}\nprovider \"kubectl\" {\n%[1]s\n}", arguments)
}

// server returns the arguments that name the cluster.
func server(w *acctest.Test) string {
	return fmt.Sprintf("host = \"https://%s\"\ncluster_ca_certificate = %q\n", w.Cluster.Address, w.Cluster.Certificate)
}

// oneOfEach is a ConfigMap in each family.
var oneOfEach = kubectl.of("a", configMap("a", "{a: b}")) + "\n" + manifest.of("b", configMap("b", "{a: b}")) + "\n" + typed("config_map_v1", "c")

func TestEachFamilyFindsItsClusterByItsOwnRules(t *testing.T) {
	w := acctest.New(t)
	delete(w.Env, "KUBE_CONFIG_PATH")
	w.Config(oneOfEach).Fails("apply").Has("there is no kubeconfig at ~/.kube/config", "do not read ~/.kube/config")

	w.Check(os.MkdirAll(filepath.Join(w.Home, ".kube"), 0o700))
	w.Check(os.Rename(filepath.Join(w.Home, "kubeconfig"), filepath.Join(w.Home, ".kube", "config")))
	w.Fails("apply").Has("Set config_path (or KUBE_CONFIG_PATH)")
	w.Holds("v1 ConfigMap a", "metadata.name", "a")
	w.Gone("v1 ConfigMap b", "v1 ConfigMap c")

	w.Provider = `provider "kubernetes" { config_paths = ["~/.kube/config"] }`
	w.Config(oneOfEach).Converges()

	certificate, key := w.Cluster.KeyPair()
	w.Check(os.RemoveAll(filepath.Join(w.Home, ".kube")))
	w.Provider = inBothProviders(server(w) + fmt.Sprintf("client_certificate = %q\nclient_key = %q", certificate, key))
	w.Config(oneOfEach).Settles()
}

func TestTheDefaultKubeconfigStaysWithItsServer(t *testing.T) {
	w := acctest.New(t)
	decoy, host := w.NewProxy(), w.NewProxy()
	decoy.Inject(on("", -1, testcluster.Refuse(http.StatusTeapot, "")))
	var tokens atomic.Int64
	host.Inject(func(r *http.Request) testcluster.Fault {
		if r.Header.Get("Authorization") != "" {
			tokens.Add(1)
		}
		return nil
	})
	delete(w.Env, "KUBE_CONFIG_PATH")
	w.Check(os.MkdirAll(filepath.Join(w.Home, ".kube"), 0o700))
	w.Check(os.WriteFile(filepath.Join(w.Home, ".kube", "config"), w.Cluster.Kubeconfig(w.User, decoy.Address), 0o600))
	resource := kubectl.of("x", configMap("x", "{a: b}"))

	w.Provider = inBothProviders(fmt.Sprintf("host = \"https://%s\"\ncluster_ca_certificate = %q", host.Address, w.Cluster.Certificate))
	w.Config(resource).Fails("apply").Has("The cluster refused the credentials")
	same(w, "the requests with a token", tokens.Load(), 0)

	w.File("context.yaml", "{kind: Config, current-context: test}")
	w.Provider = inBothProviders(fmt.Sprintf(`config_paths = ["context.yaml", %q]`, filepath.Join(w.Home, "kubeconfig")))
	w.Config(resource).Converges()
	same(w, "the requests to the default server", decoy.Injected.Load(), 0)
}

func TestAClusterFromTheSameApplyNeedsOneApply(t *testing.T) {
	w := acctest.New(t)
	w.UseCLI(newCLI)
	// The kubeconfig at hand names another server, which must never be asked.
	decoy := w.Proxy()
	decoy.Inject(on("", -1, testcluster.Refuse(http.StatusTeapot, "")))
	config := func(revision string) *acctest.Test {
		w.Provider = fmt.Sprintf(`resource "terraform_data" "cluster" {
			input            = { host = "https://%s", token = %q }
			triggers_replace = %q
		}
		`, w.Cluster.Address, w.User.Token, revision) + inBothProviders(fmt.Sprintf(
			"host = terraform_data.cluster.output.host\ntoken = terraform_data.cluster.output.token\ncluster_ca_certificate = %q", w.Cluster.Certificate))
		w.File("crd.yaml", widgets(20_000))
		return w.Config(oneOfEach, manifest.from("crd", crdFile), manifest.of("x", widget("{size: 1}"), "depends_on = [kubernetes_manifest.crd]"))
	}
	config("one").Do("plan", "-out=plan")
	same(w, "requests of the plan", len(w.Requests()), 0)
	w.Do("apply", "plan")
	w.Settles()
	config("two").Do("plan", "-out=plan").Has("Plan: 1 to add, 5 to change, 1 to destroy")
	same(w, "requests of the plan", len(w.Requests()), 0)
	w.Do("apply", "plan")
	w.WroteNothing()
	w.Settles()
	same(w, "requests to the other server", decoy.Injected.Load(), 0)
}

func TestTheKubernetesBinaryServesKubectlTypesToo(t *testing.T) {
	w := acctest.New(t)
	w.File("versions.tf", "terraform {\nrequired_providers {\nkubernetes = { source = \"kubemux/kubernetes\" }\n}\n}")
	w.Config(kubectl.of("x", configMap("x", "{a: b}"), "provider = kubernetes")).Converges()
	w.Holds(theConfigMap, "data.a", "b")
}

func TestApplyRetryCountRepeatsARefusedApply(t *testing.T) {
	w := acctest.New(t)
	w.Proxy().Inject(onNextWrite(testcluster.Refuse(http.StatusForbidden, "")))
	w.Provider = `provider "kubectl" { apply_retry_count = 1 }`
	w.Config(kubectl.of("x", configMap("x", "{a: b}"))).Apply()
	w.Holds(theConfigMap, "data.a", "b")
}

func TestManyObjectsAreRefreshedInFewRequestsAndNoDriftIsMissed(t *testing.T) {
	inAll(t, func(w *acctest.Test, s subject) {
		many := strings.NewReplacer("name: x,", `name: "x${count.index}",`, `name = "x"`, `name = "x${count.index}"`).Replace(s.configMap("one", "count = 20"))
		w.Config(many).Converges()
		atMost(w, "requests", len(w.Last), 6)
		w.Edit("v1 ConfigMap x17", `{"data":{"key":"by hand"}}`)
		w.Delete("v1 ConfigMap x9")
		w.Apply().Does(actions{s.address + "[17]": "updated", s.address + "[9]": "created"})

		grant(w, `[""]`, "[get]")
		w.Edit("v1 ConfigMap x11", `{"data":{"key":"by hand"}}`)
		w.Do("plan").Does(actions{s.address + "[11]": "updated"})
		atMost(w, "requests without the right to list", len(w.Requests()), 21)
	})
}

func TestABatchAmongManyForeignObjectsCostsLittle(t *testing.T) {
	w := onOwnCluster(t, testcluster.Options{})
	w.Config(kubectl.of("x", configMap(`"x${count.index}"`, "{key: one}"), "count = 20")).Apply()
	fill(w, "foreign", 5000)
	w.Edit("v1 ConfigMap x7", `{"data":{"key":"by hand"}}`)
	relay := w.Relay(testcluster.Link{})
	w.Requests()
	w.Do("plan").Does(actions{kubectl.at("x[7]"): "updated"})
	atMost(w, "requests", len(w.Requests()), 21)
	atMost(w, "bytes", relay.Bytes.Load(), 80_000)
}
