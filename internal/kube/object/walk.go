package object

import (
	"maps"
	"slices"
)

// Walk visits the object and the values in it, with keys in sorted order.
// It enters a map or a list only if visit returns true for it.
func (o Object) Walk(visit func(path Path, value any) bool) {
	walk(nil, map[string]any(o), visit)
}

// IsScalar reports a value that is neither a map nor a list.
func IsScalar(value any) bool {
	_, isMap := value.(map[string]any)
	_, isList := value.([]any)
	return !isMap && !isList
}

func walk(path Path, value any, visit func(Path, any) bool) {
	if !visit(path, value) {
		return
	}
	switch value := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			walk(path.Key(key), value[key], visit)
		}
	case []any:
		for i, item := range value {
			walk(path.Index(i), item, visit)
		}
	}
}
