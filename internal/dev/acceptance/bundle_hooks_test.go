package acceptance

import (
	"fmt"
	"strings"
	"testing"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/acctest"
)

// Terraform drops the warnings of a replacement's plan, and plans its create again with no state, before or after the destroy.
func TestAReplacedBundleListsTheHooksThatItRuns(t *testing.T) {
	events := []string{"pre-delete", "pre-install", "pre-upgrade"}
	documents := []string{configMap("x", "{}")}
	for _, event := range events {
		documents = append(documents, fmt.Sprintf(`{apiVersion: v1, kind: ConfigMap, metadata: {name: %s, namespace: "@ns", annotations: {helm.sh/hook: %[1]s}}}`, event))
	}
	t.Parallel()
	for rule, wanted := range map[string]string{"": "pre-delete pre-install", "lifecycle { create_before_destroy = true }": "pre-upgrade"} {
		t.Run(wanted, func(t *testing.T) {
			w := acctest.New(t)
			w.Config(bundle("all", joined(documents...), `honor_annotations = ["helm"]`, rule)).Apply()
			w.Delete("v1 ConfigMap pre-install")
			output := w.Do("apply", "-replace="+theBundle)
			var ran []string
			for _, event := range events {
				if w.Get("v1 ConfigMap "+event) != nil {
					output.Has("run ConfigMap " + w.Namespace + "/" + event)
					ran = append(ran, event)
				}
			}
			same(w, "the hooks that ran", strings.Join(ran, " "), wanted)
		})
	}
}
