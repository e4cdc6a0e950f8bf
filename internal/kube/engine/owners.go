package engine

import (
	"context"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/claims"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/cluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/fields"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// Ownership moves by editing managedFields. That changes no value, so it restarts nothing.

func isOurs(entry fields.Entry) bool { return entry.Class == fields.Ours }

func isOurApply(entry fields.Entry) bool { return isOurs(entry) && entry.Applied }

// formerBundles returns the managers of the earlier attempts at a bundle, whose claims it has inherited.
func formerBundles(live, outgoing object.Object) []string {
	var managers []string
	for _, entry := range live.Maps("metadata", "managedFields") {
		id, isBundle := strings.CutPrefix(entry.String("manager"), fields.BundlePrefix)
		if isBundle && !claims.Of(outgoing).Has(id) {
			managers = append(managers, entry.String("manager"))
		}
	}
	return managers
}

// withFormerFields returns the object with our manager in place of those that we wrote under before,
// so that their fields neither conflict nor linger. A name that another holder may use is left to it.
func (w *writer) withFormerFields(live object.Object) object.Object {
	if w.options.Past.Method == w.options.Method && len(w.former) == 0 {
		return live
	}
	manager := w.options.FieldManager()
	own := append([]string{manager}, w.former...)
	if last := w.options.Past.Method.FieldManager(); !w.shared || strings.HasPrefix(last, fields.BundlePrefix) {
		own = append(own, last)
	}
	ours, others := fields.EntriesOf(live, w.engine.Managers(own...)).Split(isOurs)
	return append(others, ours.As(manager, w.options.ServerSide)...).Into(live)
}

// withSpared returns the object with the spared fields as updated ones, which no apply removes.
func (w *writer) withSpared(live object.Object) object.Object {
	if len(w.intent.Spared) == 0 {
		return live
	}
	spared := fieldpath.NewSet(w.intent.Spared...)
	ours, others := fields.EntriesOf(live, w.rules.Managers).Split(isOurs)
	applied, updated := ours.Split(isOurApply)
	staying := applied.Changed(func(set *fieldpath.Set) *fieldpath.Set { return set.RecursiveDifference(spared) })
	moving := applied.Changed(func(set *fieldpath.Set) *fieldpath.Set { return set.Difference(staying.Union()) })
	return slices.Concat(others, staying, append(moving, updated...).As(w.options.Manager, false)).Into(live)
}

// changeOwners gives the live object the managedFields of another version of it.
func (w *writer) changeOwners(ctx context.Context, next object.Object) (err error) {
	if !w.options.dryRun {
		next, err = w.engine.saveOwners(ctx, w.target, w.live, next)
	}
	if err == nil {
		w.live = next
	}
	return err
}

// withOwnersOf returns an object with the managedFields and the resourceVersion of another.
func withOwnersOf(o, other object.Object) object.Object {
	o = maps.Clone(o)
	o.Set(maps.Clone(o.Map("metadata")), "metadata")
	for _, key := range []string{"managedFields", "resourceVersion"} {
		o.Set(other.Field("metadata", key), "metadata", key)
	}
	return o
}

// takeSoleOwnership takes the fields that we have just applied from our predecessors. A field that
// they still shared would conflict with the next edit, and stay when it leaves the body.
func (w *writer) takeSoleOwnership(ctx context.Context, result object.Object) (object.Object, error) {
	if w.options.dryRun || w.shared {
		return result, nil
	}
	err := w.engine.untilCurrent(ctx, w.target, w.engine.startingWith(result), func(live object.Object) error {
		applied, others := fields.EntriesOf(live, w.rules.Managers).Split(isOurApply)
		yielding, others := others.Split(func(entry fields.Entry) bool {
			return entry.Subresource == "" && (entry.Class <= fields.Ours || entry.Class == fields.GitOps && w.options.Force)
		})
		yielding = yielding.Changed(func(set *fieldpath.Set) *fieldpath.Set { return set.Difference(applied.Union()) })
		next := slices.Concat(applied, yielding, others).Into(live)
		saved, err := w.engine.saveOwners(ctx, w.target, live, next)
		if err == nil {
			result = saved
		}
		return err
	})
	return result, err
}

func (e *Engine) saveOwners(ctx context.Context, target cluster.Target, live, next object.Object) (object.Object, error) {
	entries := next.List("metadata", "managedFields")
	if object.Equal(entries, live.List("metadata", "managedFields")) {
		return live, nil
	}
	patch := object.Object{"metadata": map[string]any{"managedFields": entries}}
	return e.PatchPinned(ctx, target, live, types.MergePatchType, patch, cluster.Write{Manager: fields.ClientSideManager})
}
