package engine

import (
	"context"
	"maps"
	"slices"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/cluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/fields"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// An edit may change apiVersion and also drop a field that the new version names otherwise. No comparison of
// the two bodies finds that field in the object, and Kubernetes has no request that converts a body.
// But managedFields keeps each writer's claims in the version that it wrote. So a dry run without a
// leftover shows which fields of the old body it stands for: their claims go with it.

// renamedField is a value of the new version that the old body set under another name.
type renamedField struct {
	path  object.Path
	value any
}

// dropRenamed takes the renamed fields that have left the body out of the intent.
// It makes no request unless the version has changed, and the new one lacks a field of the old body.
func (w *writer) dropRenamed(ctx context.Context) error {
	if !w.mayHaveRenamed() {
		return nil
	}
	var paths []object.Path
	for _, suspect := range w.suspects() {
		// The edit itself stays out of the dry run, since it would end claims too.
		without, err := w.try(ctx, fields.Without(w.live, []object.Path{suspect.path}))
		if unlessRefused(err) != nil {
			return err
		}
		if err != nil || w.claimedOfOld(without) == w.claimedOfOld(w.live) {
			continue
		}
		if owner, found := w.dispossessed(without); found {
			w.intent.Stayed = append(w.intent.Stayed, fields.Change{Path: suspect.path, Owner: owner})
			continue
		}
		w.renamed = append(w.renamed, suspect)
		paths = append(paths, suspect.path)
	}
	if len(paths) > 0 {
		w.intent.Object = fields.Without(w.intent.Object, paths)
		w.intent.Direct = true
	}
	return nil
}

func (w *writer) mayHaveRenamed() bool {
	oldVersion := w.last.String("apiVersion")
	if oldVersion == "" || oldVersion == w.target.APIVersion {
		return false
	}
	isAbsent := func(change fields.Change) bool { return change.Old == nil }
	return slices.ContainsFunc(fields.Pair(nil, w.last, w.live, fields.Rules{}).Drift(), isAbsent)
}

// suspects returns the values that the body does not set, and that the edit leaves in their place.
func (w *writer) suspects() []renamedField {
	paths := slices.Clone(w.intent.Leftovers)
	if w.intent.Body.Map("metadata", "annotations") == nil {
		// An older version shows the fields that it lacks as annotations.
		for _, name := range slices.Sorted(maps.Keys(w.live.Map("metadata", "annotations"))) {
			paths = append(paths, object.Keys("metadata", "annotations", name))
		}
	}
	var suspects []renamedField
	for _, path := range paths {
		value, _ := w.live.At(path)
		intended, _ := w.intent.Object.At(path)
		if value != nil && object.Equal(value, intended) {
			suspects = append(suspects, renamedField{path: path, value: value})
		}
	}
	return suspects
}

// claimedOfOld counts the values of the old body that somebody still owns in an object.
func (w *writer) claimedOfOld(o object.Object) int {
	return countClaimed(fields.LayoutOf(w.last.Ref(), fields.EntriesOf(o, fields.Managers{})), map[string]any(w.last))
}

func countClaimed(at fields.Layout, value any) int {
	count := min(len(at.Owners.Itself()), 1)
	mapping, _ := value.(map[string]any)
	for key, field := range mapping {
		count += countClaimed(at.Key(key), field)
	}
	items, _ := value.([]any)
	for _, item := range items {
		count += countClaimed(at.List().Item(item), item)
	}
	return count
}

// dispossessed returns a controller that owns less in another version of the live object.
func (w *writer) dispossessed(after object.Object) (fields.Owner, bool) {
	later := fields.EntriesOf(after, w.rules.Managers)
	for _, entry := range fields.EntriesOf(w.live, w.rules.Managers) {
		// A controller's status may change at any time.
		if entry.Subresource == "" && entry.Class.NeedsForce() && later.Lacks(entry) {
			return fields.Owner{Manager: entry.Manager, Class: entry.Class}, true
		}
	}
	return fields.Owner{}, false
}

// withoutRenamed returns an object without those of the renamed fields that a server-side apply has left in it.
func (w *writer) withoutRenamed(o object.Object) object.Object {
	var left []object.Path
	for _, field := range w.renamed {
		value, _ := o.At(field.path)
		if object.Equal(value, field.value) {
			left = append(left, field.path)
		}
	}
	if len(left) == 0 {
		return o
	}
	return fields.Without(o, left)
}

// unlessRefused drops the error of a dry run that the server or a webhook refused: that is an answer, and no fault.
func unlessRefused(err error) error {
	if cluster.StatusOf(err).Code != 0 && !cluster.IsTransient(err) {
		return nil
	}
	return err
}
