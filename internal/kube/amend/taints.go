package amend

import (
	"context"
	"reflect"
	"slices"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/cluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/engine"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// Taints is one resource's taints on a node. The server keeps one owner for the whole list,
// so the resource itself must remember which are its own.
type Taints struct {
	Old, Desired []object.Object
	// Foreign reports whether another wrote one of the old taints.
	Foreign func(live, taint object.Object) bool
	Manager string
	// Force overwrites the value of another's taint that has the same key and effect.
	Force bool
}

// TaintName returns what identifies a taint on its node.
func TaintName(taint object.Object) string { return taint.String("key") + ":" + taint.String("effect") }

// FindTaint returns the taint with the key and effect of another, or nil.
func FindTaint(among []object.Object, taint object.Object) object.Object {
	for _, each := range among {
		if TaintName(each) == TaintName(taint) {
			return each
		}
	}
	return nil
}

// SetTaints gives a node the desired taints, removes those that have left them, and keeps all others as they are.
// It returns the names of the desired taints that another had set already.
func SetTaints(ctx context.Context, eng *engine.Engine, node object.Ref, taints Taints) ([]string, error) {
	var found []string
	first := true
	err := amend(ctx, eng, node, func(target cluster.Target, live object.Object) error {
		already := taints.setByOthers(live)
		if !first {
			// What is new since the first reading may come from an attempt whose answer was lost.
			already = slices.DeleteFunc(already, func(name string) bool { return !slices.Contains(found, name) })
		}
		found = already
		first = false
		merged, err := taints.merge(live)
		if err != nil {
			return err
		}
		result := live
		if !reflect.DeepEqual(merged, live.List("spec", "taints")) {
			next := live.Copy()
			next.Set(merged, "spec", "taints")
			result, err = replace(ctx, eng, target, live, next, taints.Manager)
		}
		if err != nil {
			return err
		}
		return taints.verify(ctx, live, result)
	})
	return found, err
}

func (t Taints) owns(live, taint object.Object) bool {
	return FindTaint(t.Old, taint) != nil && !t.Foreign(live, taint)
}

func (t Taints) setByOthers(live object.Object) []string {
	var names []string
	for _, taint := range live.Maps("spec", "taints") {
		if hasTaint(t.Desired, taint) && !t.owns(live, taint) {
			names = append(names, TaintName(taint))
		}
	}
	return names
}

func hasTaint(among []object.Object, taint object.Object) bool {
	same := FindTaint(among, taint)
	return same != nil && same.String("value") == taint.String("value")
}

// merge returns the node's list as it should be. A taint that stays keeps its place and its timeAdded.
func (t Taints) merge(live object.Object) ([]any, error) {
	var merged []any
	present := live.Maps("spec", "taints")
	for _, taint := range present {
		wanted := FindTaint(t.Desired, taint)
		switch {
		case wanted == nil && t.owns(live, taint):
			continue
		case wanted == nil, hasTaint(t.Desired, taint):
		case t.Force, t.owns(live, taint):
			taint = taint.Copy()
			taint["value"] = wanted.String("value")
		default:
			owner := layoutOf(live, t.Manager).Key("spec", "taints").Owners.Strongest()
			return nil, conflict(object.Keys("spec", "taints", TaintName(taint)), owner)
		}
		merged = append(merged, map[string]any(taint))
	}
	for _, wanted := range t.Desired {
		if FindTaint(present, wanted) == nil {
			merged = append(merged, map[string]any(wanted))
		}
	}
	return merged, nil
}

func (t Taints) verify(ctx context.Context, before, result object.Object) error {
	present := result.Maps("spec", "taints")
	for _, wanted := range t.Desired {
		if !hasTaint(present, wanted) {
			return &engine.IncompleteError{Cause: "the server or a webhook dropped or changed the taint " + TaintName(wanted)}
		}
	}
	for _, old := range t.Old {
		if FindTaint(t.Desired, old) != nil || FindTaint(present, old) == nil {
			continue
		}
		if t.owns(before, old) {
			return &engine.IncompleteError{Cause: "the server or a webhook kept the taint " + TaintName(old)}
		}
		warnOfStaying(ctx, result.Ref(), "The taint "+TaintName(old), "")
	}
	return nil
}
