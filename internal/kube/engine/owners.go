package engine

import (
	"bytes"
	"context"
	"fmt"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/util/csaupgrade"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/cluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/drift"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/owners"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/threeway"
)

// prepareOwners brings ownership in line with an adoption, a second holder or a change of method.
func (w *writer) prepareOwners(ctx context.Context) error {
	past := w.options.Past
	manager := w.options.FieldManager()
	former := past.Method.FieldManager()
	sameMethod := past.Method == w.options.Method
	if sameMethod && !past.Adopted && !w.shared && !w.overtakenByPart() {
		return nil
	}
	next := w.live.Copy()
	switch {
	case past.Adopted, sameMethod:
		if w.options.ServerSide && w.mayDropAppliedFields() {
			demote(next, manager, manager)
		}
	case w.options.ServerSide:
		demote(next, former, former)
		// Our earlier fields become this manager's, so that they neither conflict nor linger.
		err := csaupgrade.UpgradeManagedFields(&unstructured.Unstructured{Object: next}, sets.New(former), manager)
		if err != nil {
			return fmt.Errorf("cannot hand its fields to the manager %s: %w", manager, err)
		}
	default:
		// Under its own name, our earlier manager would pass for a controller.
		demote(next, former, manager)
	}
	return w.changeOwners(ctx, next)
}

// spareStrays keeps an apply from removing what someone else has applied under our manager's name,
// as kubectl apply --server-side does. No plan has shown such a removal.
func (w *writer) spareStrays(ctx context.Context) error {
	past := w.options.Past
	// An ignored field that has left the body was applied by us, and yet is in neither body. It would pass
	// for a stray once it is no longer ignored, so nothing is spared in an object that has one.
	if !w.intent.Strays || !w.options.ServerSide || !past.Exact || past.Held.hasOrphans() {
		return nil
	}
	next := w.live.Copy()
	demote(next, w.options.Manager, w.options.Manager)
	err := w.changeOwners(ctx, next)
	if err != nil {
		return err
	}
	w.edit.Live = w.live
	w.intent = threeway.Merge(w.edit)
	return nil
}

// changeOwners gives the live object the managedFields of another version of it.
func (w *writer) changeOwners(ctx context.Context, next object.Object) error {
	if w.options.dryRun {
		w.live = next
		return nil
	}
	saved, err := w.engine.saveOwners(ctx, w.target, w.live, next.List("metadata", "managedFields"))
	if err != nil {
		return err
	}
	w.live = saved
	return nil
}

// mayDropAppliedFields reports whether our manager has applied anything that the body does not repeat.
// An apply removes what its manager applied before and now leaves out.
func (w *writer) mayDropAppliedFields() bool {
	applied, _ := owners.Of(w.live, w.options.Manager).Own(true).Extract(map[string]any(w.live)).(map[string]any)
	return slices.ContainsFunc(drift.Diff(applied, w.desired), func(change drift.Change) bool { return change.Old != nil })
}

// demote turns a manager's applied fields into updated ones, which no apply removes, under the given name.
func demote(live object.Object, manager, name string) {
	for _, entry := range live.Maps("metadata", "managedFields") {
		if entry.String("manager") == manager && entry.String("subresource") == "" {
			entry["operation"] = "Update"
			entry["manager"] = name
		}
	}
}

// takeSoleOwnership takes the fields that we have just applied from our predecessors.
// A field that they still shared would conflict with the next edit.
func (e *Engine) takeSoleOwnership(ctx context.Context, target cluster.Target, live object.Object, manager string) (object.Object, error) {
	err := retryOnConflict(ctx, func() error {
		entries, err := withoutShared(live.Copy().Maps("metadata", "managedFields"), manager)
		if err != nil {
			return err
		}
		saved, err := e.saveOwners(ctx, target, live, entries)
		if cluster.IsStale(err) {
			saved, _ = e.find(ctx, target)
		}
		if saved != nil {
			live = saved
		}
		return err
	})
	return live, err
}

// withoutShared returns the managedFields entries without the predecessors' claims on the fields
// that the manager has applied. An entry that then claims nothing is dropped.
func withoutShared(entries []object.Object, manager string) ([]any, error) {
	isOurs := func(entry object.Object) bool {
		return entry.String("manager") == manager && entry.String("operation") == "Apply" && entry.String("subresource") == ""
	}
	ours := fieldpath.NewSet()
	if i := slices.IndexFunc(entries, isOurs); i >= 0 {
		if err := ours.FromJSON(bytes.NewReader(object.JSON(entries[i]["fieldsV1"]))); err != nil {
			return nil, fmt.Errorf("cannot read its managed fields: %w", err)
		}
	}
	var kept []any
	for _, entry := range entries {
		ofPredecessor := owners.ClassOf(entry.String("manager"), "", manager) == owners.Predecessor && entry.String("subresource") == ""
		if ofPredecessor && !isOurs(entry) {
			rest, err := difference(entry.Map("fieldsV1"), ours)
			if err != nil {
				return nil, fmt.Errorf("cannot read its managed fields: %w", err)
			}
			entry.Set(rest, "fieldsV1")
			if len(rest) == 0 {
				continue
			}
		}
		kept = append(kept, map[string]any(entry))
	}
	return kept, nil
}

func difference(fields object.Object, without *fieldpath.Set) (object.Object, error) {
	set := fieldpath.NewSet()
	if err := set.FromJSON(bytes.NewReader(object.JSON(fields))); err != nil {
		return nil, err
	}
	data, err := set.Difference(without).ToJSON()
	if err != nil {
		return nil, err
	}
	return object.FromJSON(data)
}

func (e *Engine) saveOwners(ctx context.Context, target cluster.Target, live object.Object, entries []any) (object.Object, error) {
	if len(entries) == 0 || reflect.DeepEqual(entries, live.List("metadata", "managedFields")) {
		return live, nil
	}
	patch := object.Object{"metadata": map[string]any{"managedFields": entries}}
	return e.patchPinned(ctx, target, live, types.MergePatchType, patch, cluster.Write{Manager: ClientSideManager})
}
