package patch

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// operation is one entry of a JSON patch: https://www.rfc-editor.org/rfc/rfc6902
type operation struct {
	Op    string `json:"op"`
	Path  string `json:"path"`
	From  string `json:"from"`
	Value any    `json:"value"`
}

func (s Spec) operations() ([]operation, error) {
	entries, isList := s.Document.([]any)
	if !isList {
		return nil, errors.New(`a json patch is a list of operations, such as [{"op": "add", "path": "/data/a", "value": "b"}]. Write it so`)
	}
	var all []operation
	for i, entry := range entries {
		mapping, _ := entry.(map[string]any)
		o := object.Object(mapping)
		op := operation{Op: o.String("op"), Path: o.String("path"), From: o.String("from"), Value: o["value"]}
		_, hasValue := o["value"]
		complete := map[string]bool{
			"add": hasValue, "replace": hasValue, "test": hasValue, "remove": true,
			"move": strings.HasPrefix(op.From, "/"), "copy": strings.HasPrefix(op.From, "/"),
		}
		if !complete[op.Op] || !strings.HasPrefix(op.Path, "/") {
			return nil, fmt.Errorf(`operation %d of the json patch is not valid. Give it a "path" that starts with a slash, `+
				`and as its "op" remove; or add, replace or test with a "value"; or move or copy with a "from"`, i+1)
		}
		all = append(all, op)
	}
	return all, nil
}

// onData turns an operation on a Secret's stringData into those on its data.
func (op operation) onData() []operation {
	values, isMap := op.Value.(map[string]any)
	key, isKey := strings.CutPrefix(op.Path, "/stringData/")
	switch {
	case isKey:
		return []operation{{Op: op.Op, Path: "/data/" + key, From: op.From, Value: encoded(op.Value)}}
	case op.Path == "/stringData" && isMap:
		var all []operation
		for _, key := range slices.Sorted(maps.Keys(values)) {
			all = append(all, operation{Op: "add", Path: "/data/" + key, Value: encoded(values[key])})
		}
		return all
	}
	return []operation{op}
}

// pointer reads the likes of /metadata/labels/a~1b.
func pointer(text string) object.Path {
	keys := strings.Split(text, "/")[1:]
	for i, key := range keys {
		keys[i] = strings.NewReplacer("~1", "/", "~0", "~").Replace(key)
	}
	return object.Keys(keys...)
}

func parentIn(o object.Object, path object.Path) any {
	parent, _ := o.At(path[:len(path)-1])
	return parent
}
