package charts

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"os/exec"
	"slices"
	"testing"
	"time"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/acctest"
	"github.com/kubemux/terraform-provider-kubemux/internal/dev/testcluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/dev/toolchain"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// Every chart is installed under this name, into this namespace.
const (
	releaseName      = "trial"
	releaseNamespace = "shop"
)

// site is a cluster for one installation of one chart, with Terraform and helm pointed at it.
type site struct {
	*acctest.Test
	subject
	// before is what the cluster came with.
	before snapshot
}

func newSite(t *testing.T, chart subject) *site {
	cluster := must(testcluster.Start(t.Context(), testcluster.Options{WithoutWebhooks: true}))(t)
	t.Cleanup(cluster.Stop)
	s := &site{Test: acctest.On(t, cluster), subject: chart}
	s.Check(s.Write("values.yaml", chart.values))
	s.before = s.look()
	return s
}

// helm runs the real helm on the release, and returns its standard output.
func (s *site) helm(verb string, arguments ...string) string {
	s.T.Helper()
	arguments = append([]string{verb, releaseName, "--namespace", releaseNamespace, "--kubeconfig", s.Env["KUBE_CONFIG_PATH"]}, arguments...)
	command := exec.CommandContext(s.T.Context(), must(toolchain.Helm.Find(s.T.Context()))(s.T), arguments...)
	var messages bytes.Buffer
	command.Dir, command.Env, command.Stderr = s.Dir, s.Environ(), &messages
	testcluster.DieWithParent(command)
	output, err := command.Output()
	if err != nil {
		s.T.Fatalf("helm %s: %v\n%s", verb, err, &messages)
	}
	return string(output)
}

// helmInstall first applies the CRDs itself. Without --wait, helm does not wait until they are served,
// and whether a chart finds them among the capabilities would be left to chance.
func (s *site) helmInstall() snapshot {
	s.T.Helper()
	s.applyCRDs(s.older)
	s.helm("install", s.older, "--values", "values.yaml", "--create-namespace")
	return s.atRest()
}

// helmUpgrade first upgrades the CRDs, which Helm leaves to its user and kubectl_chart does itself.
func (s *site) helmUpgrade() snapshot {
	s.T.Helper()
	s.applyCRDs(s.newer)
	s.helm("upgrade", s.newer, "--values", "values.yaml")
	return s.atRest()
}

func (s *site) applyCRDs(release string) {
	s.T.Helper()
	for _, crd := range s.crds(release) {
		must(s.Cluster.Client.Apply(s.T.Context(), "helm", crd))(s.T)
	}
}

// crds returns what helm takes from the crds folders of a release and of its enabled subcharts.
func (s *site) crds(release string) snapshot {
	s.T.Helper()
	arguments := []string{release, "--values", "values.yaml", "--kube-version", toolchain.APIServer.Version}
	templated := snapshotOf(s.Objects(s.helm("template", arguments...)))
	all := snapshotOf(s.Objects(s.helm("template", append(arguments, "--include-crds")...)))
	maps.DeleteFunc(all, func(name string, o object.Object) bool { return !o.Ref().IsCRD() || templated[name] != nil })
	return all
}

// configure writes a kubectl_chart for one of the releases. Its values are the file's, and then the given ones.
// Nothing serves an APIService here, so it is not awaited, as it is not by helm.
func (s *site) configure(release, values string, blocks ...string) {
	s.T.Helper()
	source := fmt.Sprintf("chart = %q", release)
	if s.server != nil {
		name, version := identify(s.T, release)
		source = fmt.Sprintf("repository = %q\nchart = %q\nversion = %q", s.server.URL, name, version)
		s.Provider = fmt.Sprintf("provider \"kubectl\" {\nregistry {\nurl = %q\nusername = %q\npassword = %q\n}\n}",
			s.server.URL, s.server.Username, s.server.Password)
	}
	s.Config(append(blocks, fmt.Sprintf(`resource "kubectl_chart" "x" {
  name             = %q
  namespace        = %q
  create_namespace = true
  values           = [file("values.yaml"), %q]
  %s
  rule {
    kind             = "APIService"
    wait_for_rollout = false
  }
  timeouts {
    create = "3m"
    update = "3m"
    delete = "3m"
  }
}`, releaseName, releaseNamespace, values, source))...)
}

// converge applies, checks that the next plan is empty, and returns the objects.
func (s *site) converge() snapshot {
	s.T.Helper()
	s.Apply()
	objects := s.atRest()
	s.Settles()
	return objects
}

// atRest returns the objects once the controllers have stopped changing them.
func (s *site) atRest() snapshot {
	s.T.Helper()
	last := s.look()
	s.Check(testcluster.Eventually(s.T.Context(), func(context.Context) (bool, error) {
		time.Sleep(200 * time.Millisecond)
		previous := last
		last = s.look()
		return len(changes(previous, last)) == 0, nil
	}))
	return last
}

// look lists the whole cluster, and returns what has been installed in it.
func (s *site) look() snapshot {
	s.T.Helper()
	all := must(s.Cluster.Client.All(s.T.Context()))(s.T)
	return snapshotOf(slices.DeleteFunc(all, func(o object.Object) bool {
		isHelmsRecord := o.String("type") == "helm.sh/release.v1"
		return isHelmsRecord || isTheClustersOwn(o) || o.Terminating() || s.before[nameOf(o)] != nil
	}))
}

// controlPlane holds the names of its field managers.
var controlPlane = []string{"kube-apiserver", "kube-controller-manager", "clusterrole-aggregation-controller", "kubelet"}

// isTheClustersOwn reports whether only the control plane has written an object, as it does a Deployment's pods.
func isTheClustersOwn(o object.Object) bool {
	writers := o.Maps("metadata", "managedFields")
	if len(writers) == 0 {
		return o.Ref().IsDefaultAccount()
	}
	return !slices.ContainsFunc(writers, func(entry object.Object) bool {
		return !slices.Contains(controlPlane, entry.String("manager"))
	})
}

// useHelmProvider makes hashicorp/helm available, and returns its provider block.
func useHelmProvider(w *acctest.Test, program toolchain.Program) string {
	w.T.Helper()
	w.Check(w.AlsoUse("hashicorp/helm", must(program.Find(w.T.Context()))(w.T)))
	opening := "kubernetes = {"
	if program == toolchain.HelmProvider2 {
		opening = "kubernetes {"
	}
	return fmt.Sprintf("provider \"helm\" {\n%s\nconfig_path = %q\n}\n}", opening, w.Env["KUBE_CONFIG_PATH"])
}
