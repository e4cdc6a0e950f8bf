package bundle

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	"k8s.io/apimachinery/pkg/util/strategicpatch"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/builtin"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// The errors of the patch libraries quote values, which may be secret. These take their place.
var (
	errMisfit = errors.New("it does not fit the object. Check the field names, and that each list item has its key, such as a container's name")
	errTwins  = errors.New("it changes a list in which two items have the same key, such as one port for TCP and UDP. " +
		`Give the whole list, and add the item {"$patch": "replace"} to it`)
	errIdentity = errors.New("it changes the object's apiVersion, kind, namespace or name. Take that out of the patch")
)

// Patched returns the documents with the rules' patches merged in, in order. The originals stay as they are.
func (d Documents) Patched(rules Rules) (Documents, error) {
	keys := slices.Sorted(maps.Keys(d))
	err := d.checkPatchedSize(keys, rules)
	if err != nil {
		return nil, err
	}
	all := make(Documents, len(d))
	for _, key := range keys {
		all[key], err = d[key].patched(rules)
		if err != nil {
			return nil, err
		}
	}
	return all, nil
}

func (d Document) patched(rules Rules) (Document, error) {
	var merged object.Object
	has := d.labels()
	for i, rule := range rules.matching(d.Ref(), has) {
		if rule.Patch == nil {
			continue
		}
		if merged == nil {
			merged = d.Decode()
		}
		var err error
		merged, err = merge(merged, rule.Patch)
		if err != nil {
			return d, fmt.Errorf("the patch of rule %d cannot be merged into %s: %w", i+1, d.Ref(), err)
		}
	}
	if merged == nil {
		return d, nil
	}
	d.unpatchedLabels = has
	return d.holding(merged), nil
}

// checkPatchedSize refuses too much work before any is done. It takes each patch to add its whole size.
func (d Documents) checkPatchedSize(keys []string, rules Rules) error {
	var total, merging int
	for _, key := range keys {
		total += len(d[key].data)
	}
	for _, key := range keys {
		size := len(d[key].data)
		for i, rule := range rules.matching(d[key].Ref(), d[key].labels()) {
			if rule.Patch == nil {
				continue
			}
			size += rules.patchSizes[i]
			total += rules.patchSizes[i]
			merging += size
			if total > object.MaxBundle {
				return fmt.Errorf("the documents and their patches come to more than %s, at rule %d for %s. "+
					"Have the rules select fewer objects, or split the bundle", object.Mebibytes(object.MaxBundle), i+1, d[key].Ref())
			}
			if merging > object.MaxMerging {
				return fmt.Errorf("the patches would be merged into more than %s of documents, at rule %d for %s. "+
					"Join the patches that go to the same objects, or have the rules select fewer objects", object.Mebibytes(object.MaxMerging), i+1, d[key].Ref())
			}
		}
	}
	return nil
}

// merge patches as kubectl does: strategically where the kind says how its lists merge.
func merge(original, patch object.Object) (object.Object, error) {
	ref := original.Ref()
	kind, _ := builtin.Lookup(ref.APIVersion, ref.Kind)
	var data []byte
	var err error
	switch {
	case !kind.Strategic:
		data, err = jsonpatch.MergePatch(object.JSON(original), object.JSON(patch))
	case builtin.RepeatsMergeKey(kind.Type, touched(map[string]any(original), map[string]any(patch))):
		return nil, errTwins
	default:
		data, err = strategicpatch.StrategicMergePatch(object.JSON(original), object.JSON(patch), reflect.New(kind.Type).Interface())
	}
	if err != nil {
		return nil, errMisfit
	}
	merged, err := object.FromJSON(data)
	if err != nil {
		return nil, errMisfit
	}
	if merged.Ref() != ref {
		return nil, errIdentity
	}
	return merged, nil
}

// touched returns a value without the lists that none of the patches merges into.
func touched(value any, patches ...any) any {
	switch value := value.(type) {
	case map[string]any:
		part := map[string]any{}
		for name, child := range value {
			var inner []any
			for _, patch := range patches {
				fields, _ := patch.(map[string]any)
				if fields[name] != nil && fields["$patch"] == nil {
					inner = append(inner, fields[name])
				}
			}
			if _, isList := child.([]any); inner != nil || !isList {
				part[name] = touched(child, inner...)
			}
		}
		return part
	case []any:
		return touchedItems(value, patches)
	default:
		return value
	}
}

func touchedItems(items, patches []any) []any {
	var inner []any
	for _, patch := range patches {
		list, _ := patch.([]any)
		for _, item := range list {
			fields, _ := item.(map[string]any)
			if fields["$patch"] == "replace" {
				return nil
			}
			// An item that is deleted still has to be told from the others by its key.
			fields = maps.Clone(fields)
			delete(fields, "$patch")
			inner = append(inner, fields)
		}
	}
	part := make([]any, len(items))
	for i, item := range items {
		part[i] = touched(item, inner...)
	}
	return part
}
