package legacy_test

import (
	"bytes"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/providertest"
	"github.com/kubemux/terraform-provider-kubemux/internal/dev/testcluster"
)

const (
	nonRootPod = "security_context { run_as_non_root = true }"
	theNonRoot = typedWebPod + "containers[0].securityContext.runAsNonRoot"
)

func TestAContainerInheritsRunAsNonRoot(t *testing.T) {
	w := providertest.New(t)
	w.Config(typedWebConfig(nonRootPod, "security_context { run_as_user = 1 }")).Converges()
	w.Holds(typedWeb, theNonRoot, "null")
	w.Config(typedWebConfig(nonRootPod, "security_context {\nrun_as_user = 2\nrun_as_non_root = false\n}")).Converges()
	w.Holds(typedWeb, theNonRoot, "false")
}

func TestALiveFalseGoesWithTheNextEditOfTheTemplate(t *testing.T) {
	const warning = "will no longer run as root"
	w := providertest.New(t)
	config := typedWebConfig(nonRootPod, "security_context { run_as_user = 1 }")
	w.Config(config).Apply()
	// This is how hashicorp/kubernetes leaves it.
	w.EditAs("HashiCorp", typedWeb, `[{"op":"add","path":"/spec/template/spec/containers/0/securityContext/runAsNonRoot","value":false}]`)
	w.Settles()
	config = strings.Replace(config, "replicas = 0", "replicas = 0\nmin_ready_seconds = 1", 1)
	w.Config(config).Converges().Lacks(warning)
	w.Holds(typedWeb, theNonRoot, "false")
	w.Config(strings.Replace(config, `image = "web"`, `image = "other"`, 1)).Plan().Has(warning)
	w.Converges()
	w.Holds(typedWeb, theNonRoot, "null")
}

func TestAFailedRolloutFailsAgain(t *testing.T) {
	w := providertest.New(t)
	config := strings.Replace(typedWebConfig("", ""), "wait_for_rollout = false", `timeouts { update = "1s" }`, 1)
	w.Config(config).Apply()
	// No scheduler takes this pod.
	stuck := strings.Replace(strings.Replace(config, "replicas = 0", "replicas = 1", 1), "container {", "scheduler_name = \"none\"\nservice_account_name = \"absent\"\ncontainer {", 1)
	w.Config(stuck).Fails().Has("not ready")
	w.Fails().Has("not ready")
	w.Config(config).Converges()
}

func TestAValueThatAWebhookRewritesIsNoDrift(t *testing.T) {
	w := providertest.New(t)
	w.Proxy().Inject(func(r *http.Request) testcluster.Fault {
		body, _ := io.ReadAll(r.Body)
		body = bytes.ReplaceAll(body, []byte(`"image":"`), []byte(`"image":"mirror/`))
		r.Body, r.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
		return nil
	})
	config := typedWebConfig("", "")
	w.Config(config).Converges()
	w.Holds(typedWeb, typedWebPod+"containers[0].image", "mirror/web")
	config = strings.Replace(config, `image = "web"`, `image = "other"`, 1)
	w.Config(config).Converges().Has("Values were changed")
	w.Config(strings.Replace(config, "replicas = 0", "replicas = 0\nmin_ready_seconds = 1", 1)).Converges()
	w.EditAs("kubectl-set", typedWeb, `[{"op":"replace","path":"/spec/template/spec/containers/0/image","value":"by-hand"}]`)
	w.Converges()
	w.Holds(typedWeb, typedWebPod+"containers[0].image", "mirror/other")
}

func TestAVariableThatWasTakenByForceGoesWithItsResource(t *testing.T) {
	w := providertest.New(t)
	w.Create("helm", w.Object(envType.whole(w, "A=theirs B=theirs C=theirs")))
	w.Config(envType.block("p", "A=ours B=ours", "force = true")).Converges()
	w.Config(envType.block("p", "B=ours", "force = true")).Converges()
	envType.holds(w, "B=ours C=theirs")
	w.Destroy()
	envType.holds(w, "C=theirs")
}

func TestAStrangersKeyInTypedDataIsDrift(t *testing.T) {
	for kind, name := range map[string]string{"config_map_v1": patchedMap, "secret_v1": patchedSecret} {
		t.Run(kind, func(t *testing.T) {
			w := providertest.New(t)
			w.Config(typedX(kind, `data = { own = "a" }`)).Apply()
			w.EditAs("some-controller", name, `{"data":{"controllers":"YQ=="}}`)
			w.EditAs("a-stranger", name, `{"data":{"strangers":"YQ=="},"metadata":{"labels":{"strangers":"a"}}}`)
			w.Converges()
			w.Holds(name, "data.strangers", "null", "data.controllers", "YQ==", "metadata.labels.strangers", "a")
		})
	}
}

func TestASettingOfTheProviderChangesWhatIsRead(t *testing.T) {
	const ignoring = `provider "kubernetes" { ignore_labels = ["^added$"] }`
	w := providertest.New(t)
	config := typedX("config_map_v1", "")
	w.Config(ignoring, config).Converges()
	w.EditAs("kubectl-label", patchedMap, `{"metadata":{"labels":{"added":"yes"}}}`)
	w.Settles()
	w.Config(config).Plan().Does(providertest.Actions{"kubernetes_config_map_v1.x": providertest.Update})
}
