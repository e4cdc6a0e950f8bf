package patch

import (
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/strategicpatch"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/builtin"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/fields"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// Type is the language of a patch.
type Type string

// The types.
const (
	ServerSide Type = "server-side"
	JSON       Type = "json"
	Merge      Type = "merge"
	Strategic  Type = "strategic"
)

// Behavior is what becomes of a field that the patch lets go of.
type Behavior string

// The behaviours.
const (
	Relinquish   Behavior = "relinquish"
	RemoveFields Behavior = "remove_fields"
	Restore      Behavior = "restore"
)

// Spec is a configured patch.
type Spec struct {
	Target object.Ref
	Type   Type
	// Document is a list of operations for a JSON patch, and else a mapping.
	Document any

	Manager  string
	Force    bool
	Ignore   object.Patterns
	Behavior Behavior
}

// NewManager returns a name of a field manager that no other resource has.
func NewManager() string { return fields.PatchPrefix + strings.ToLower(rand.Text()[:10]) }

func isPatchManager(name string) bool { return strings.HasPrefix(name, fields.PatchPrefix) }

// Check refuses a patch that can work on no object of its kind.
func (s Spec) Check() error {
	if s.Type == JSON {
		_, err := s.operations()
		return err
	}
	if _, isMap := s.Document.(map[string]any); !isMap {
		return fmt.Errorf("a %s patch is an object with the fields to change, such as {metadata = {labels = {...}}}. Write it so", s.Type)
	}
	kind, _ := builtin.Lookup(s.Target.APIVersion, s.Target.Kind)
	if s.Type == Strategic && !kind.Strategic {
		return fmt.Errorf("a strategic patch works only on the common built-in kinds, and never on a custom resource. "+
			"For %s, use the argument patch, which also merges lists by their keys, or a merge or json patch", s.Target.Kind)
	}
	return nil
}

func (s Spec) digest() object.Digest {
	return object.Sum(object.JSON([]any{s.Target.APIVersion, s.Type, s.Document}))
}

// body returns the document of any patch but a JSON one. The server never stores a Secret's
// stringData, so that is folded into data.
func (s Spec) body() object.Object {
	document, _ := object.CopyValue(s.Document).(map[string]any)
	body := object.Object(document)
	if s.Target.IsSecret() {
		for key, value := range body.Map("stringData") {
			body.Set(encoded(value), "data", key)
		}
		delete(body, "stringData")
	}
	return body
}

func encoded(value any) any {
	if value == nil {
		return nil
	}
	return base64.StdEncoding.EncodeToString([]byte(object.Text(value)))
}

// Probe returns the body of a dry run whose answer shows how the server merges the patch's lists and mappings.
func (s Spec) Probe(live object.Object) object.Object {
	body, _ := object.WithoutNulls(map[string]any(s.body())).(map[string]any)
	return addressed(body, live)
}

// addressed makes a body name an object. With its UID, an apply cannot create it.
func addressed(body, live object.Object) object.Object {
	for _, keys := range [][]string{{"apiVersion"}, {"kind"}, {"metadata", "name"}, {"metadata", "namespace"}, {"metadata", "uid"}} {
		if live.Field(keys...) != nil {
			body.Set(live.Field(keys...), keys...)
		}
	}
	return body
}

// evaluate returns the fields that the patch sets and removes in an object. With adopted, it may have run on it before.
func (s Spec) evaluate(base object.Object, root fields.Layout, adopted bool) ([]Field, error) {
	var found []Field
	var err error
	switch s.Type {
	case JSON:
		found, err = s.evaluateJSON(base, root, adopted)
	case Strategic:
		found, err = s.evaluateStrategic(base, root)
	default:
		found, err = s.evaluateDocument(base, root)
	}
	if err != nil {
		return nil, err
	}
	return withoutIdentity(found, base)
}

func (s Spec) evaluateDocument(base object.Object, root fields.Layout) ([]Field, error) {
	c := newCollector(base)
	c.wholeLists = s.Type == Merge
	body := s.body()
	c.document(nil, root, map[string]any(body))
	if s.Type == ServerSide && c.keyless != nil {
		return nil, c.keyless
	}
	for _, field := range c.found {
		c.replaceInTheWay(field.At, body)
	}
	return withoutCovered(c.found), nil
}

func (s Spec) evaluateStrategic(base object.Object, root fields.Layout) ([]Field, error) {
	kind, _ := builtin.Lookup(s.Target.APIVersion, s.Target.Kind)
	schema := strategicpatch.PatchMetaFromStruct{T: kind.Type}
	result, err := strategicpatch.StrategicMergeMapPatchUsingLookupPatchMeta(map[string]any(base.Copy()), map[string]any(s.body()), schema)
	if err != nil {
		return nil, fmt.Errorf("the strategic patch does not fit it: %w. Correct the patch", err)
	}
	named := newCollector(base)
	named.document(nil, root, withoutDirectives(map[string]any(s.body())))
	return resultFields(base, object.Object(result), root, named.found), nil
}

// withoutDirectives drops the likes of $patch and $retainKeys from a strategic patch, in place.
func withoutDirectives(value any) any {
	switch value := value.(type) {
	case map[string]any:
		for key, field := range value {
			value[key] = withoutDirectives(field)
			if strings.HasPrefix(key, "$") {
				delete(value, key)
			}
		}
	case []any:
		return slices.DeleteFunc(value, func(item any) bool { return object.Equal(withoutDirectives(item), map[string]any{}) })
	}
	return value
}

// withoutIdentity drops the fields that only repeat which object it is, and refuses a change of those.
func withoutIdentity(found []Field, base object.Object) ([]Field, error) {
	fixed := object.NewPatterns("apiVersion", "kind", "metadata.name", "metadata.namespace")
	for _, key := range object.Bookkeeping {
		fixed = append(fixed, "metadata."+key)
	}
	var kept []Field
	for _, field := range found {
		path := field.At.path(base)
		switch {
		case len(path) == 0:
			return nil, errors.New("a patch cannot replace the whole object. Name the fields to change")
		case fixed.Relate(path) == object.Apart:
			kept = append(kept, field)
		case !field.holds(base):
			return nil, fmt.Errorf("a patch cannot change %s. Take that out of the patch", path)
		}
	}
	return kept, nil
}
