package engine

import (
	"context"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/strategicpatch"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/builtin"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/cluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// updateClientSide is kubectl's three-way merge. Where a strategic merge patch would go wrong,
// or the kind has none, it writes the intent directly.
func (w *writer) updateClientSide(ctx context.Context) (object.Object, error) {
	patch, usable := w.strategicPatch()
	if !usable {
		return w.writeIntent(ctx)
	}
	result, err := w.sendPatch(ctx, w.live, types.StrategicMergePatchType, patch, w.pinned)
	if cluster.IsInvalid(err) {
		return w.writeIntent(ctx)
	}
	if err != nil {
		return nil, err
	}
	return w.verify(ctx, result)
}

// strategicPatch is preferred to a direct write, since it needs no precondition on an object that keeps changing.
func (w *writer) strategicPatch() (object.Object, bool) {
	kind, _ := builtin.Lookup(w.target.APIVersion, w.target.Kind)
	if !kind.Strategic || w.intent.Direct {
		return nil, false
	}
	// Our records count as part of the last body, so that the one no longer in use goes.
	records := map[string]any{}
	for _, name := range recordAnnotations {
		if w.live.Field("metadata", "annotations", name) != nil {
			records[name] = ""
		}
	}
	last := withRecord(w.last, records)
	for _, version := range []object.Object{last, w.desired, w.live} {
		if hasLongList(map[string]any(version)) || builtin.RepeatsMergeKey(kind.Type, map[string]any(version)) {
			return nil, false
		}
	}
	meta, err := strategicpatch.NewPatchMetaFromStruct(reflect.New(kind.Type).Interface())
	if err != nil {
		return nil, false
	}
	// This fails on a field that the compiled-in type lacks, or an item without its key. The server judges those.
	data, err := strategicpatch.CreateThreeWayMergePatch(object.JSON(last), object.JSON(w.desired), object.JSON(w.live), meta, true)
	if err != nil {
		return nil, false
	}
	patch, err := object.FromJSON(data)
	return patch, err == nil
}

// longList is the length from which a list is not merged strategically. The time for that grows
// with the square of the length, in the library and again in the server.
const longList = 500

func hasLongList(value any) bool {
	switch value := value.(type) {
	case map[string]any:
		for _, field := range value {
			if hasLongList(field) {
				return true
			}
		}
	case []any:
		return len(value) >= longList || slices.ContainsFunc(value, hasLongList)
	}
	return false
}
