package engine

import (
	"context"
	"maps"
	"sync"

	"k8s.io/apimachinery/pkg/types"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/claims"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/cluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// A write that was worked out from one reading of an object is pinned to that resourceVersion. On an object
// that a controller writes in each round trip, no pinned write ever lands. But if fresh readings keep giving
// the very same request, then that controller changes nothing that the request depends on. It is then pinned to the UID alone.

// maxSameRefusals is how often one request must have been refused as outdated before it goes without the resourceVersion.
const maxSameRefusals = 3

// refusal counts how often one request has been refused as outdated, in a row.
type refusal struct {
	request object.Digest
	count   int
}

// pinned sends a request that depends on a reading of an object. The version that it gives to send may be "".
func (e *Engine) pinned(over, request object.Object, send func(version string) (object.Object, error)) (object.Object, error) {
	digest := sync.OnceValue(func() object.Digest {
		return object.Sum(object.JSON([]any{claims.Of(over), withoutWriteTimes(request)}))
	})
	stored, _ := e.refusals.LoadAndDelete(over.UID())
	last, _ := stored.(refusal)
	if last.count > 0 && last.request != digest() {
		last = refusal{}
	}
	version := over.ResourceVersion()
	if last.count >= maxSameRefusals {
		version = ""
	}
	result, err := send(version)
	if cluster.IsStale(err) {
		e.refusals.Store(over.UID(), refusal{request: digest(), count: last.count + 1})
	}
	return result, err
}

// withoutWriteTimes is for a request that carries managedFields, in which each write of a controller leaves its time.
func withoutWriteTimes(request object.Object) object.Object {
	if request.Field("metadata", "managedFields") == nil {
		return request
	}
	request = request.Copy()
	for _, entry := range request.Maps("metadata", "managedFields") {
		delete(entry, "time")
	}
	return request
}

// PatchPinned sends a patch that holds only for the reading of the object that it was worked out from.
func (e *Engine) PatchPinned(ctx context.Context, target cluster.Target, over object.Object, kind types.PatchType, patch object.Object, write cluster.Write) (object.Object, error) {
	return e.pinned(over, patch, func(version string) (object.Object, error) {
		sent := maps.Clone(patch)
		sent["metadata"] = object.CopyValue(patch["metadata"])
		if version == "" {
			sent.Set(over.UID(), "metadata", "uid")
		} else {
			sent.Set(version, "metadata", "resourceVersion")
		}
		return e.cluster.Patch(ctx, target, kind, object.JSON(sent), write)
	})
}
