package migration

import (
	"maps"
	"slices"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// The server's own pruning is not used: it is in k8s.io/apiextensions-apiserver, which links the whole API server.
// https://kubernetes.io/docs/tasks/extend-kubernetes/custom-resources/custom-resource-definitions/#field-pruning

const keepsUnknown = "x-kubernetes-preserve-unknown-fields"

// anything is the schema of a value that is never pruned.
var anything = object.Object{keepsUnknown: true}

// schemaOf returns the schema by which a version's objects are pruned.
func schemaOf(crd object.Object, name string) object.Object {
	if crd.Field("spec", "preserveUnknownFields") == true {
		return anything
	}
	return version(crd, name).Map("schema", "openAPIV3Schema")
}

// pruned returns the paths at which an object of one schema loses a value when it is stored under another.
// A value that is the first schema's default does not count: a read fills it in, so nobody could take it out.
func pruned(o object.Object, from, to object.Object) []object.Path {
	return prunedAt(nil, map[string]any(o), from, to)
}

func prunedAt(path object.Path, value any, from, to object.Object) []object.Path {
	var lost []object.Path
	switch value := value.(type) {
	case map[string]any:
		isResource := len(path) == 0 || to["x-kubernetes-embedded-resource"] == true
		for _, key := range slices.Sorted(maps.Keys(value)) {
			before, _ := fieldOf(from, key)
			after, kept := fieldOf(to, key)
			switch {
			case isResource && slices.Contains([]string{"apiVersion", "kind", "metadata"}, key):
			case kept:
				lost = append(lost, prunedAt(path.Key(key), value[key], before, after)...)
			case !isDefault(value[key], before):
				lost = append(lost, path.Key(key))
			}
		}
	case []any:
		for i, item := range value {
			lost = append(lost, prunedAt(path.Index(i), item, itemOf(from), itemOf(to))...)
		}
	}
	return lost
}

// fieldOf returns the schema of a field, and whether the field is kept.
func fieldOf(schema object.Object, key string) (object.Object, bool) {
	switch {
	case schema.Map("properties", key) != nil:
		return schema.Map("properties", key), true
	case schema["additionalProperties"] != nil:
		return schema.Map("additionalProperties"), true
	case schema[keepsUnknown] == true:
		return anything, true
	}
	return nil, false
}

// itemOf returns the schema of a list's items. They keep unknown fields if the list does.
func itemOf(list object.Object) object.Object {
	if list[keepsUnknown] != true {
		return list.Map("items")
	}
	item := maps.Clone(anything)
	maps.Copy(item, list.Map("items"))
	return item
}

// isDefault reports whether a read gives this value to an object that lacks the field.
func isDefault(value any, schema object.Object) bool {
	return value == nil || schema["default"] != nil && object.Equal(value, withDefaults(object.CopyValue(schema["default"]), schema))
}

// withDefaults fills in the defaults within a value.
func withDefaults(value any, schema object.Object) any {
	switch value := value.(type) {
	case map[string]any:
		for key := range schema.Map("properties") {
			field := schema.Map("properties", key)
			if _, present := value[key]; !present && field["default"] != nil {
				value[key] = object.CopyValue(field["default"])
			}
		}
		for key, inner := range value {
			field, _ := fieldOf(schema, key)
			withDefaults(inner, field)
		}
	case []any:
		for _, item := range value {
			withDefaults(item, schema.Map("items"))
		}
	}
	return value
}

// anyKey stands for the keys that a schema does not name.
const anyKey = "*"

// fullest returns a value with every field that a schema keeps. It stands in for objects that cannot be read.
func fullest(schema object.Object) any {
	if schema.String("type") == "array" {
		return []any{fullest(itemOf(schema))}
	}
	value := map[string]any{}
	for key := range schema.Map("properties") {
		value[key] = fullest(schema.Map("properties", key))
	}
	if schema["additionalProperties"] != nil || schema[keepsUnknown] == true {
		value[anyKey] = fullest(schema.Map("additionalProperties"))
	}
	return value
}
