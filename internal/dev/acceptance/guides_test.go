package acceptance

import (
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/acctest"
	"github.com/kubemux/terraform-provider-kubemux/internal/dev/manual"
	"github.com/kubemux/terraform-provider-kubemux/internal/dev/testcluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/dev/toolchain"
)

var runGuides = flag.Bool("guides.run", false, "validate and apply the examples of the README and the guides")

// homeKubeconfig is ~/.kube/config, as seen from the configuration.
const homeKubeconfig = "../home/.kube/config"

// guideTest covers some of the Terraform blocks of a page.
type guideTest struct {
	// page is README.md, a file of docs/guides, or a folder of examples.
	page string
	// blocks names each block by a phrase that no other block of the page has.
	blocks []string
	// follow does what the page tells its reader to, on an empty cluster. It must apply each of the blocks.
	follow func(w *guideRun, blocks []string)
	// notApplied says why there is no follow. Each block is then validated by itself, which connects to nothing.
	notApplied string
}

// guideExamples returns the Terraform blocks of the README and of each guide, by file name.
func guideExamples(t *testing.T) map[string][]string {
	files := acctest.Must(filepath.Glob("../../../docs/guides/*.md"))(t)
	examples := map[string][]string{}
	for _, file := range append(files, "../../../README.md") {
		examples[filepath.Base(file)] = manual.Parse(acctest.Must(os.ReadFile(file))(t)).Examples
	}
	return examples
}

// pick returns the code of the test's blocks.
func (g guideTest) pick(t *testing.T, examples map[string][]string) []string {
	t.Helper()
	var picked []string
	for _, phrase := range g.blocks {
		matches := slices.DeleteFunc(slices.Clone(examples[g.page]), func(code string) bool { return !strings.Contains(code, phrase) })
		if len(matches) != 1 {
			t.Errorf("%d blocks of %s have %q. In guideTests, name each block by a phrase that only it has", len(matches), g.page, phrase)
			continue
		}
		picked = append(picked, matches[0])
	}
	return picked
}

// Without -guides.run, this only checks that each example has a test.
func TestTheGuides(t *testing.T) {
	t.Parallel()
	examples := guideExamples(t)
	covered := map[string][]string{}
	for _, g := range guideTests {
		blocks := g.pick(t, examples)
		covered[g.page] = append(covered[g.page], blocks...)
		if (g.follow == nil) == (g.notApplied == "") {
			t.Errorf("a test of %s must have either follow or notApplied", g.page)
		}
		if *runGuides && len(blocks) == len(g.blocks) {
			t.Run(g.page, func(t *testing.T) { g.run(t, blocks) })
		}
	}
	for page, blocks := range examples {
		for _, code := range blocks {
			if !slices.Contains(covered[page], code) {
				t.Errorf("no test covers this block of %s. Add it to guideTests:\n%s", page, code)
			}
		}
	}
}

func (g guideTest) run(t *testing.T, blocks []string) {
	if g.follow == nil {
		g.validate(t, blocks)
		return
	}
	// The examples run as written, and share names such as the namespace "shop". So each page has its own cluster.
	w := &guideRun{Test: onOwnCluster(t, testcluster.Options{})}
	w.File(homeKubeconfig, w.Read("../home/kubeconfig"))
	g.follow(w, slices.Clone(blocks))
	for _, code := range blocks {
		if !strings.Contains(w.applied, code) {
			t.Errorf("the test did not apply this block:\n%s", code)
		}
	}
}

// validate checks blocks that cannot be applied. The resources make sure that each provider block is used.
func (g guideTest) validate(t *testing.T, blocks []string) {
	w := &guideRun{Test: acctest.New(t)}
	w.UseCLI(toolchain.Terraform)
	for _, code := range blocks {
		w.configure(code, twoConfigMaps())
	}
}

// twoConfigMaps returns a ConfigMap for each provider, for the examples that only set the providers up.
func twoConfigMaps() string {
	return typedSubject.configMap("value") + "\n" + kubectl.of("second", configMap("second", "{key: value}"))
}

// guideRun is the directory of someone who follows a page.
type guideRun struct {
	*acctest.Test
	// applied holds every configuration that has converged.
	applied string
}

// guideProviders is for the examples that leave required_providers out.
const guideProviders = `terraform {
  required_providers {
    kubernetes = { source = "kubemux/kubernetes" }
    kubectl    = { source = "kubemux/kubectl" }
  }
}`

// configure sets the configuration, and validates it.
func (w *guideRun) configure(parts ...string) {
	w.T.Helper()
	w.Config(parts...)
	w.File("versions.tf", guideProviders)
	if strings.Contains(w.Read("main.tf"), "required_providers") {
		w.File("versions.tf", "")
	}
	w.Do("validate")
}

// converges applies the configuration, and checks that the next plan is empty.
func (w *guideRun) converges() acctest.Output {
	w.T.Helper()
	w.applied += w.Read("main.tf")
	return w.Converges()
}

// apply is configure and then converges.
func (w *guideRun) apply(parts ...string) acctest.Output {
	w.T.Helper()
	w.configure(parts...)
	return w.converges()
}

// uids returns the UIDs of objects that must exist, as one text.
func (w *guideRun) uids(names ...string) string {
	w.T.Helper()
	var all []string
	for _, name := range names {
		all = append(all, w.UID(name))
	}
	return strings.Join(all, " ")
}
