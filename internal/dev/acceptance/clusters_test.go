package acceptance

import (
	"fmt"
	"testing"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/acctest"
	"github.com/kubemux/terraform-provider-kubemux/internal/dev/kubetest"
	"github.com/kubemux/terraform-provider-kubemux/internal/dev/testcluster"
)

// everyFamily has a resource of each kind that knows its cluster, and one that depends on what the cluster allocates.
func everyFamily(value string) []string {
	return []string{
		kubectl.of("a", configMap("a", "{key: "+value+"}")),
		manifest.of("b", configMap("b", "{key: "+value+"}")),
		bundle("c", configMap("c", "{key: "+value+"}")),
		typed("service_v1", "d", "spec {\nport { port = 80 }\n}"),
		typed("config_map_v1", "e", "immutable = true", `data = { key = "`+value+`", address = kubernetes_service_v1.d.spec[0].cluster_ip }`),
		`resource "kubernetes_labels" "f" {
			api_version = "v1"
			kind        = "ConfigMap"
			labels      = { f = "yes" }
			metadata {
				name      = kubectl_manifest.a.name
				namespace = "@ns"
			}
		}
		resource "kubernetes_manifest_patch" "g" {
			api_version = "v1"
			kind        = "ConfigMap"
			name        = kubernetes_manifest.b.object.metadata.name
			namespace   = "@ns"
			patch       = { metadata = { labels = { g = "yes" } } }
		}`,
		idlePolicy("h"),
		typedDeployment("i", `image = "app"`, ""),
	}
}

func holdsEveryFamily(s *kubetest.Scope) {
	s.T.Helper()
	s.Holds("v1 ConfigMap a", "data.key", "one", "metadata.labels.f", "yes")
	s.Holds("v1 ConfigMap b", "data.key", "one", "metadata.labels.g", "yes")
	s.Holds("v1 ConfigMap c", "data.key", "one")
	s.Holds("v1 ConfigMap e", "data.address", s.Require("v1 Service d").String("spec", "clusterIP"))
	s.Require("admissionregistration.k8s.io/v1 ValidatingAdmissionPolicy @ns")
	s.Require("apps/v1 Deployment i")
}

func TestTerraformKnowsItsCluster(t *testing.T) {
	t.Parallel()
	second := acctest.Must(testcluster.Start(t.Context(), testcluster.Options{}))(t)
	t.Cleanup(second.Stop)
	for name, test := range map[string]func(*acctest.Test, *kubetest.Scope){
		"rebuilt, and then mistaken": rebuiltAndMistaken,
		"replaced in the same apply": replacedInTheSameApply,
	} {
		t.Run(name, func(t *testing.T) {
			w := acctest.New(t)
			w.UseCLI(newCLI)
			test(w, w.Twin(second))
		})
	}
}

func rebuiltAndMistaken(w *acctest.Test, second *kubetest.Scope) {
	connect := func(s *kubetest.Scope) { w.Check(w.Connect(s.Cluster.Kubeconfig(s.User, s.Cluster.Address))) }
	identities := []string{w.UID("v1 Namespace kube-system"), second.UID("v1 Namespace kube-system")}
	w.File("identity.tf", `data "kubectl_server_version" "a" {}
		data "kubernetes_server_version" "b" {}
		output "ids" { value = distinct([data.kubectl_server_version.a.cluster_id, data.kubernetes_server_version.b.cluster_id]) }`)
	w.Config(everyFamily("one")...).Apply()
	w.Outputs(map[string]string{"ids": jsonOf(identities[:1])})

	connect(second)
	w.Apply().Has("The cluster has changed").Has(identities...)
	holdsEveryFamily(second)
	w.Do("plan", "-refresh-only", "-detailed-exitcode", "-target=kubectl_manifests.c")
	w.Config(everyFamily("two")...).Do("plan", "-out=edit")
	w.Do("plan", "-destroy", "-out=destroy")

	connect(w.Scope)
	w.Requests()
	saved := w.Read("terraform.tfstate")
	for _, command := range [][]string{{"apply"}, {"destroy"}, {"apply", "-refresh=false"}, {"apply", "edit"}, {"apply", "destroy"}} {
		// A failed apply may raise the serial, which would make the next saved plan stale.
		w.File("terraform.tfstate", saved)
		w.Fails(command...).Has("The state belongs to another cluster").Has(identities...)
	}
	w.WroteNothing()

	// The first cluster is the right one after all, and is then lost.
	w.Env["KUBEMUX_ACCEPT_CLUSTER"] = identities[0]
	w.Config(everyFamily("one")...).Apply()
	delete(w.Env, "KUBEMUX_ACCEPT_CLUSTER")
	w.File("identity.tf", "")
	w.Proxy().Close()
	w.Env["KUBEMUX_RETRY_TIMEOUT"] = "1s"
	w.Fails("destroy").Has("KUBEMUX_FORGET_UNREACHABLE=true")
	w.Env["KUBEMUX_FORGET_UNREACHABLE"] = "true"
	w.Do("destroy").Has("is dropped from state")
	same(w, "the number of resources in state", len(w.State().Resources), 0)
	holdsEveryFamily(w.Scope)
}

func replacedInTheSameApply(w *acctest.Test, second *kubetest.Scope) {
	on := func(s *kubetest.Scope) *acctest.Test {
		w.Provider = fmt.Sprintf(`resource "terraform_data" "cluster" {
			input            = %[1]q
			triggers_replace = %[1]q
		}
		`, s.Cluster.Kubeconfig(s.User, s.Cluster.Address)) + inBothProviders("config_raw = terraform_data.cluster.output")
		return w.Config(everyFamily("one")...)
	}
	on(w.Scope).Apply()
	w.Requests()
	on(second).Apply()
	holdsEveryFamily(second)
	w.WroteNothing()
	w.Do("plan", "-detailed-exitcode")

	second.Requests()
	w.Do("apply", "-replace=terraform_data.cluster")
	second.WroteNothing()
	w.Destroy()
	second.Gone("v1 ConfigMap a", "v1 ConfigMap c", "v1 Service d")
}
