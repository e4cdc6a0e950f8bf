package charts

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/chartserver"
	"github.com/kubemux/terraform-provider-kubemux/internal/dev/toolchain"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// ownServers says where each chart in testdata is served from.
var ownServers = map[string]func(testing.TB) *chartserver.Server{
	"shop":     chartserver.NewRepository,
	"operator": chartserver.NewRegistry,
}

func TestTheLifeOfAChart(t *testing.T) {
	if *folder != "" {
		for _, chart := range readSubjects(t, *folder) {
			t.Run(chart.name, func(t *testing.T) { live(t, chart) })
		}
		return
	}
	t.Parallel()
	for _, chart := range readSubjects(t, "testdata") {
		t.Run(chart.name, func(t *testing.T) {
			t.Parallel()
			chart.server = ownServers[chart.name](t)
			chart.older = chart.server.Publish(chart.older, "")
			chart.newer = chart.server.Publish(chart.newer, "")
			live(t, chart)
		})
	}
}

// life holds what Helm does with a chart.
type life struct {
	chart               subject
	installed, upgraded twins
	// remains is what a destroy should leave.
	remains snapshot
}

// live takes a chart through four clusters, one at a time. The first two are Helm's twins.
func live(t *testing.T, chart subject) {
	l := &life{chart: chart}
	t.Run("helm", l.runHelm)
	if l.remains == nil {
		return
	}
	t.Run("import", l.runHelmAndImport)
	if l.upgraded[1] == nil {
		return
	}
	t.Run("install", l.install)
	t.Run("moved", l.move)
}

func (l *life) runHelm(t *testing.T) {
	s := newSite(t, l.chart)
	l.installed[0] = s.helmInstall()
	l.upgraded[0] = s.helmUpgrade()
	s.helm("uninstall")
	l.remains = s.atRest()
	// Helm leaves all of crds/. A destroy deletes those CRDs that have no objects left, unless they ask to be kept.
	for name, crd := range s.crds(s.newer) {
		hasObjects := slices.ContainsFunc(slices.Collect(maps.Values(l.remains)), func(o object.Object) bool {
			return o.Ref().GroupKind() == crd.String("spec", "names", "kind")+"."+crd.String("spec", "group")
		})
		if !hasObjects && crd.String("metadata", "annotations", "helm.sh/resource-policy") != "keep" {
			delete(l.remains, name)
		}
	}

	_, older := identify(t, l.chart.older)
	_, newer := identify(t, l.chart.newer)
	t.Logf("%s has %d objects, and %s has %d", older, len(l.installed[0]), newer, len(l.upgraded[0]))
	if len(l.installed[0]) < 2 {
		t.Fatal("Helm has installed no more than the namespace, so there is nothing to compare")
	}
}

func (l *life) runHelmAndImport(t *testing.T) {
	s := newSite(t, l.chart)
	l.installed[1] = s.helmInstall()
	l.upgraded[1] = s.helmUpgrade()

	s.configure(s.newer, "", fmt.Sprintf("import {\nto = kubectl_chart.x\nid = \"%s/%s\"\n}", releaseNamespace, releaseName))
	checkAdoption(t, l.upgraded[1], s.converge())
}

func (l *life) install(t *testing.T) {
	s := newSite(t, l.chart)
	s.configure(s.older, "")
	installed := s.converge()
	none(t, "the install differs from Helm's", l.installed.differences(installed))

	upgraded := l.upgrade(s, installed)

	// Helm would make a password anew here. A comment is enough to have the chart rendered again.
	s.configure(s.newer, "# A comment")
	none(t, "a comment in the values has changed objects", changes(upgraded.withoutHooks(), s.converge().withoutHooks()))

	s.Destroy()
	none(t, "the destroy has not left what it should", l.wrongRemains(s.atRest()))
}

func (l *life) move(t *testing.T) {
	s := newSite(t, l.chart)
	s.Config(useHelmProvider(s.Test, toolchain.HelmProvider), fmt.Sprintf(`resource "helm_release" "x" {
  name             = %q
  namespace        = %q
  create_namespace = true
  values           = [file("values.yaml")]
  chart            = %q
  wait             = false
}`, releaseName, releaseNamespace, s.older))
	s.Apply()
	installed := s.atRest()

	s.configure(s.older, "", movedBlock)
	adopted := s.converge()
	checkAdoption(t, installed, adopted)

	l.upgrade(s, adopted)
}

const movedBlock = "moved {\nfrom = helm_release.x\nto = kubectl_chart.x\n}"

func (l *life) upgrade(s *site, before snapshot) snapshot {
	s.T.Helper()
	s.configure(s.newer, "")
	after := s.converge()
	none(s.T, "the upgrade differs from Helm's", l.upgraded.differences(after))
	none(s.T, "the upgrade has lost generated values", lostValues(l.installed, l.upgraded, before, after))
	return after
}

// checkAdoption allows only hooks to change, since an adoption may run them. Even a hook keeps a Secret's data.
func checkAdoption(t *testing.T, before, after snapshot) {
	t.Helper()
	none(t, "the adoption has changed objects", changes(before.withoutHooks(), after.withoutHooks()))
	for name, o := range before {
		if isHook(o) && o.Ref().IsSecret() && fmt.Sprint(o["data"]) != fmt.Sprint(after[name]["data"]) {
			t.Errorf("the adoption has changed the data of the hook %s", name)
		}
	}
}

func (l *life) wrongRemains(left snapshot) []string {
	var found []string
	for name := range left {
		if l.remains[name] == nil {
			found = append(found, name+" is left")
		}
	}
	for name := range l.remains {
		if left[name] == nil {
			found = append(found, name+" is gone")
		}
	}
	return found
}
