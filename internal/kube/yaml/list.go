package yaml

import (
	"fmt"
	"maps"
	"strings"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// IsList tells a List from a custom resource whose kind happens to end that way: only the latter has a name.
// The core group's own List is one even with a name, as some charts give it.
func (p Parsed) IsList() bool {
	_, hasItems := p.Object["items"]
	ref := p.Object.Ref()
	isPlain := ref.GroupKind() == "List"
	return hasItems && (isPlain || strings.HasSuffix(ref.Kind, "List") && ref.Name == "")
}

// EachObject visits the document, or in place of a List its items, each with the List's line and warnings.
func (p Parsed) EachObject(visit func(Parsed) error) error {
	if !p.IsList() {
		return visit(p)
	}
	for i, value := range p.Object.List("items") {
		err := p.visitItem(value, visit)
		if err != nil {
			return fmt.Errorf("item %d of the list at %w", i, err)
		}
	}
	return nil
}

func (p Parsed) visitItem(value any, visit func(Parsed) error) error {
	fields, _ := value.(map[string]any)
	item := Parsed{Object: withTypeOf(p.Object, fields), Line: p.Line, Warnings: p.Warnings}
	if item.Object.String("kind") == "" {
		return fmt.Errorf("line %d: the item has no kind. Give each item its own apiVersion and kind", p.Line)
	}
	// What becomes of an item, such as its text, costs many times its size.
	if !item.IsList() {
		if err := item.Object.CheckLimits(); err != nil {
			return fmt.Errorf("line %d: %w", p.Line, err)
		}
	}
	return item.EachObject(visit)
}

// withTypeOf gives an item that states no type that of its list, as kubectl does.
// The API server leaves it out of the items of a ConfigMapList and its like.
func withTypeOf(list, item object.Object) object.Object {
	if item == nil || item.String("kind") != "" || item.String("apiVersion") != "" {
		return item
	}
	typed := maps.Clone(item)
	typed["apiVersion"] = list.String("apiVersion")
	typed["kind"] = strings.TrimSuffix(list.String("kind"), "List")
	return typed
}
