package charts

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/acctest"
	"github.com/kubemux/terraform-provider-kubemux/internal/dev/toolchain"
)

// In hashicorp/helm 2, each of set, set_list and set_sensitive is a block.
const (
	blocksOfHelm2 = `
set {
  name  = "replicas"
  value = "2"
}
set_list {
  name  = "regions"
  value = ["north", "south"]
}
set_sensitive {
  name  = "apiKey"
  value = "open-sesame"
}`
	sameAsAttributes = `
set           = [{ name = "replicas", value = "2" }]
set_list      = [{ name = "regions", value = ["north", "south"] }]
set_sensitive = [{ name = "apiKey", value = "open-sesame" }]`
)

func TestAReleaseMovesFromHelmRelease2(t *testing.T) {
	s := &site{Test: acctest.New(t)}
	resource := func(kind, arguments string) string {
		return fmt.Sprintf("resource %q \"x\" {\nname = %q\nnamespace = \"@ns\"\nchart = %q\nvalues = [\"color: green\"]\n%s\n}",
			kind, releaseName, must(filepath.Abs("testdata/shop/older"))(t), arguments)
	}
	// The cluster is shared with other tests.
	objects := func() snapshot {
		all := s.atRest()
		for name, o := range all {
			if o.Ref().Namespace != s.Namespace {
				delete(all, name)
			}
		}
		return all
	}
	s.Config(useHelmProvider(s.Test, toolchain.HelmProvider2), resource("helm_release", "wait = false"+blocksOfHelm2)).Apply()
	s.Holds("apps/v1 Deployment trial", "spec.replicas", "2")
	installed := objects()

	s.Config(resource("kubectl_chart", sameAsAttributes), movedBlock)
	s.Converges().Has("helm_release.x", "0 to destroy").Lacks("open-sesame")
	checkAdoption(t, installed, objects())

	s.Destroy()
	s.Gone("apps/v1 Deployment trial", "v1 Secret trial")
}
