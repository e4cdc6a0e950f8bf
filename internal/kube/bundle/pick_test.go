package bundle

import (
	"testing"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/bigcrd"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/builtin"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

func TestAPickParsesOnlyWhatItNeedsAndGoesByTheDigest(t *testing.T) {
	text := bigcrd.YAML("example.com", "Widget", 0) + "---\n{apiVersion: example.com/v1, kind: Widget, metadata: {name: widget}}"
	rules := NewRules([]Rule{{Selector: Selector{Kind: "Widget"}, Patch: object.Object{"spec": map[string]any{"size": int64(2)}}}})
	all, err := Parse(text, Namespaces{Override: "shop"})
	if err != nil {
		t.Fatal(err)
	}
	patched, err := all.Patched(rules)
	if err != nil {
		t.Fatal(err)
	}
	ref := object.Ref{APIVersion: "example.com/v1", Kind: "Widget", Namespace: "shop", Name: "widget"}
	picker := NewPicker(text, Namespaces{Override: "shop"}, rules)

	picked, found := picker.Pick(ref, patched[builtin.Key(ref)].digest)
	if !found || picked.Decode().Int("spec", "size") != 2 || len(picker.unparsed) != 1 {
		t.Fatalf("picked %s, and left %d documents unparsed", picked.data, len(picker.unparsed))
	}
	_, found = picker.Pick(ref, all[builtin.Key(ref)].digest)
	if found {
		t.Fatal("picked a document with another digest")
	}
}
