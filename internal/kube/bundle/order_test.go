package bundle

import (
	"slices"
	"strings"
	"testing"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

func TestObjectsComeAfterWhatTheyNeed(t *testing.T) {
	all, err := Parse(`
{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: a}}
---
{apiVersion: example.com/v1, kind: Widget, metadata: {name: a}}
---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: a}}
---
{apiVersion: v1, kind: List, items: [{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}]}
---
{apiVersion: v1, kind: ServiceAccount, metadata: {name: a}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: a}}
`, Namespaces{})
	if err != nil {
		t.Fatal(err)
	}
	var kinds []string
	for _, key := range slices.Concat(inStages(all.refs())...) {
		kinds = append(kinds, all[key].Ref().Kind)
	}
	want := []string{"Namespace", "ServiceAccount", "ConfigMap", "Deployment", "Widget", "ValidatingWebhookConfiguration"}
	if !slices.Equal(kinds, want) {
		t.Errorf("the order is %v", kinds)
	}
}

func TestOneObjectSpeltTwiceIsRefused(t *testing.T) {
	_, err := Parse("{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}\n---\n"+
		"{apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: default}}", Namespaces{})
	if err == nil || !strings.Contains(err.Error(), "line 3: ConfigMap default/a is there a second time") {
		t.Errorf("the error is %v", err)
	}
}

func TestWhatHoldsOthersIsPrunedOnlyWhenAsked(t *testing.T) {
	namespace := object.Ref{APIVersion: "v1", Kind: "Namespace", Name: "a"}
	configMap := object.Ref{APIVersion: "v1", Kind: "ConfigMap", Name: "a"}
	for name, c := range map[string]struct {
		spec Spec
		ref  object.Ref
		want bool
	}{
		"a ConfigMap":                  {Spec{}, configMap, true},
		"a ConfigMap under apply_only": {Spec{ApplyOnly: true}, configMap, false},
		"a Namespace":                  {Spec{}, namespace, false},
		"a Namespace in also_prune":    {Spec{AlsoPrune: []string{"Namespace"}}, namespace, true},
	} {
		if got := c.spec.prunes(c.ref); got != c.want {
			t.Errorf("%s: prunes is %t", name, got)
		}
	}
}
