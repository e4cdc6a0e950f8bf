package patch

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/fields"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// jsonRun applies a JSON patch one operation at a time, and notes the fields that each names.
// It works in place: the library would encode the whole object for each step.
type jsonRun struct {
	all     []operation
	base    object.Object
	result  object.Object
	root    fields.Layout
	adopted bool
	named   *collector
	// appended holds, for the end of each list, whether it already had all that the patch appends.
	appended map[string]bool
	// copied counts the bytes that copy operations have added.
	copied int
}

func (s Spec) evaluateJSON(base object.Object, root fields.Layout, adopted bool) ([]Field, error) {
	all, err := s.operations()
	if err != nil {
		return nil, err
	}
	if s.Target.IsSecret() && base["data"] == nil {
		base = base.Copy()
		base["data"] = map[string]any{}
	}
	run := jsonRun{all: all, base: base, result: base.Copy(), root: root, adopted: adopted, named: newCollector(base), appended: map[string]bool{}}
	for i, written := range all {
		steps := []operation{written}
		if s.Target.IsSecret() {
			steps = written.onData()
		}
		for _, op := range steps {
			if !run.isDone(op) && !run.apply(op) {
				return nil, fmt.Errorf("operation %d of the json patch (%s %s) does not fit it: a path is not there, or a test fails. "+
					"Compare the patch with the live object", i+1, op.Op, written.Path)
			}
			run.note(op)
		}
		if run.copied > object.MaxRequest {
			return nil, fmt.Errorf("by operation %d the json patch has copied more than the %s that the API server takes. Copy less",
				i+1, object.Mebibytes(object.MaxRequest))
		}
	}
	return resultFields(base, run.result, root, run.named.found), nil
}

// apply reports whether the operation fits.
func (r *jsonRun) apply(op operation) bool {
	path := pointer(op.Path)
	current, exists := r.result.At(path)
	switch op.Op {
	case "test":
		return object.Equal(current, op.Value)
	case "remove":
		return r.remove(path)
	case "replace":
		r.result.Replace(path, object.CopyValue(op.Value))
		// As in the API server, a mapping need not have the key yet.
		_, inMapping := parentIn(r.result, path).(map[string]any)
		return exists || inMapping && r.add(path, op.Value)
	case "add":
		return r.add(path, op.Value)
	}
	value, found := r.result.At(pointer(op.From))
	if op.Op == "copy" {
		r.copied += len(object.JSON(value))
		return found && r.add(path, value)
	}
	return r.remove(pointer(op.From)) && r.add(path, value)
}

func (r *jsonRun) add(path object.Path, value any) bool {
	key := path[len(path)-1].Key
	switch parent := parentIn(r.result, path).(type) {
	case map[string]any:
		parent[key] = object.CopyValue(value)
		return true
	case []any:
		i, err := strconv.Atoi(key)
		if key == "-" {
			i, err = len(parent), nil
		}
		if err == nil && i >= 0 && i <= len(parent) {
			r.result.Replace(path[:len(path)-1], slices.Insert(parent, i, object.CopyValue(value)))
			return true
		}
	}
	return false
}

func (r *jsonRun) remove(path object.Path) bool {
	_, exists := r.result.At(path)
	if items, inList := parentIn(r.result, path).([]any); inList && exists {
		i, _ := strconv.Atoi(path[len(path)-1].Key) // At has read it.
		r.result.Replace(path[:len(path)-1], slices.Delete(items, i, i+1))
	} else {
		r.result.Replace(path, nil)
	}
	return exists
}

// isDone recognises an operation whose result is there already, as when an earlier resource left it.
func (r *jsonRun) isDone(op operation) bool {
	path := pointer(op.Path)
	_, inList := parentIn(r.result, path).([]any)
	there, found := r.result.At(path)
	switch {
	case op.Op == "remove" && inList:
		// The item now at that position may be the neighbour of the one that went.
		return r.adopted
	case op.Op == "remove":
		// A path that is wrong further up is more likely a mistake.
		return !found && parentIn(r.result, path[:max(len(path)-1, 1)]) != nil && r.base[path[0].Key] != nil
	case op.Op == "add" && inList && strings.HasSuffix(op.Path, "/-"):
		if _, known := r.appended[op.Path]; !known {
			r.appended[op.Path] = r.hasAppended(r.base, op.Path) && r.hasAppended(r.result, op.Path)
		}
		return r.appended[op.Path]
	case op.Op == "add" && inList:
		return r.adopted && resembles(op.Value, there)
	}
	return false
}

// hasAppended reports whether a list has, in one run, all that the patch appends to it.
// One item alone would not tell: the argument "true" may follow several flags.
func (r *jsonRun) hasAppended(o object.Object, end string) bool {
	var run []any
	for _, op := range r.all {
		if op.Op == "add" && op.Path == end {
			run = append(run, op.Value)
		}
	}
	path := pointer(end)
	items, _ := parentIn(o, path).([]any)
	same := object.Equal
	if _, layout, _ := r.locate(path[:len(path)-1]); layout.List().Merges {
		// The keys tell which item it is, and the server may have added defaults to it.
		same = resembles
	}
	for start := 0; start+len(run) <= len(items); start++ {
		if slices.EqualFunc(run, items[start:start+len(run)], same) {
			return true
		}
	}
	return false
}

func resembles(wanted, found any) bool { return found != nil && fields.Resembles(nil, wanted, found) }

// locate turns positions into keys. At a list that has none, it stops and reports false.
func (r *jsonRun) locate(path object.Path) (at Location, layout fields.Layout, found bool) {
	layout = r.root
	var value any = map[string]any(r.result)
	for _, part := range path {
		_, isList := value.([]any)
		value, _ = object.Child(value, part)
		if !isList {
			at = at.with(Step{Key: part.Key})
			layout = layout.Key(part.Key)
			continue
		}
		list := layout.List()
		i, _ := strconv.Atoi(part.Key)
		step := stepTo(list, value, i)
		if !list.Merges || step.Item == nil {
			return at, layout, false
		}
		at = at.with(step)
		layout = list.Item(value)
	}
	return at, layout, true
}

// note adds the fields that an operation names. What it changes is found by comparison in any case.
func (r *jsonRun) note(op operation) {
	path := pointer(op.Path)
	items, inList := parentIn(r.result, path).([]any)
	list, listLayout, listFound := r.locate(path[:len(path)-1])
	at, layout, found := r.locate(path)
	switch {
	case op.Op == "test":
	case inList && listFound && op.Op == "add":
		position, err := strconv.Atoi(path[len(path)-1].Key)
		if err != nil {
			position = len(items) - 1
		}
		step := stepTo(listLayout.List(), op.Value, position)
		step.Index = step.find(items)
		if step.Item == nil || step.Index < 0 {
			r.named.add(Field{At: list, Edited: true})
		} else {
			r.named.documentItem(list.with(step), listLayout.List().Item(op.Value), op.Value)
		}
	case inList && op.Op != "replace":
	case found && at.last().Item != nil:
		r.named.documentItem(at, layout, at.in(r.result))
	case !found:
		// The path goes on within a list that has no keys.
		r.named.add(Field{At: at, Edited: true})
	default:
		r.named.document(at, layout, at.in(r.result))
	}
}
