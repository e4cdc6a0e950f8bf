package object

import (
	"maps"
	"slices"
)

// Walk visits the values in the object, with keys in sorted order.
// It enters a map or a list only if visit returns true for it.
func (o Object) Walk(visit func(path Path, value any) bool) {
	walkWithin(nil, map[string]any(o), visit)
}

// IsScalar reports a value that is neither a map nor a list.
func IsScalar(value any) bool {
	_, isMap := value.(map[string]any)
	_, isList := value.([]any)
	return !isMap && !isList
}

func walkWithin(path Path, value any, visit func(Path, any) bool) {
	offer := func(path Path, child any) {
		if visit(path, child) {
			walkWithin(path, child, visit)
		}
	}
	switch value := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			offer(path.Key(key), value[key])
		}
	case []any:
		for i, item := range value {
			offer(path.Index(i), item)
		}
	}
}
