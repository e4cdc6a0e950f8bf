package engine

import (
	"context"
	"fmt"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/cluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/fields"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/notice"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// Get reads an object from the server. It returns nil only when the object is definitely gone.
func (e *Engine) Get(ctx context.Context, ref object.Ref) (object.Object, error) {
	return e.Call(ctx, ref, e.cluster.Get)
}

// Require is Get for an object that must exist.
func (e *Engine) Require(ctx context.Context, ref object.Ref) (object.Object, error) {
	target, err := e.Locate(ctx, ref)
	if err != nil {
		return nil, cluster.About(ref, e.cluster.ExplainMissingKind(ctx, ref, err))
	}
	live, err := e.Existent(ctx, target)
	return live, cluster.About(target.Ref(), e.cluster.ExplainMissingKind(ctx, target.Ref(), err))
}

// Existent reads an object at a known place, or fails with cluster.ErrMissing.
func (e *Engine) Existent(ctx context.Context, target cluster.Target) (object.Object, error) {
	live, err := e.find(ctx, target)
	if err == nil && live == nil {
		return nil, cluster.ErrMissing
	}
	return live, err
}

// Refresh is Get for a plan, where one list may serve many reads.
func (e *Engine) Refresh(ctx context.Context, ref object.Ref) (object.Object, error) {
	return e.Call(ctx, ref, e.cluster.Read)
}

// Metadata is Get for an object's metadata alone.
func (e *Engine) Metadata(ctx context.Context, ref object.Ref) (object.Object, error) {
	return e.Call(ctx, ref, e.cluster.GetMetadata)
}

// verb is one request on one object.
type verb func(context.Context, cluster.Target) (object.Object, error)

// Call runs a request on an object, through another version of its group if the named one is
// not served. It returns nil if the object or its whole kind is gone.
func (e *Engine) Call(ctx context.Context, ref object.Ref, send verb) (object.Object, error) {
	live, err := e.callNamedVersion(ctx, ref, send)
	if cluster.LacksKind(err) {
		live, err = e.callServedVersion(ctx, ref, send)
	}
	if cluster.IsNotFound(err) {
		return nil, nil
	}
	return live, cluster.About(ref, err)
}

func (e *Engine) callNamedVersion(ctx context.Context, ref object.Ref, send verb) (object.Object, error) {
	resource, err := e.cluster.Resolve(ctx, ref.APIVersion, ref.Kind)
	if err != nil {
		return nil, err
	}
	return send(ctx, resource.At(ref))
}

// callServedVersion returns nil if no version serves the kind, since its objects are then gone.
func (e *Engine) callServedVersion(ctx context.Context, ref object.Ref, send verb) (object.Object, error) {
	resource, err := e.cluster.Relocate(ctx, ref)
	if cluster.IsKindMissing(err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	live, err := send(ctx, resource.At(ref))
	if err != nil {
		return nil, err
	}
	if resource.APIVersion != ref.APIVersion {
		notice.Warn(ctx, "API version is not served", fmt.Sprintf(
			"%s: the cluster does not serve it in %s, so it was reached through %s. Use that version from now on.",
			ref, ref.APIVersion, resource.APIVersion))
	}
	return live, nil
}

// find reads an object at a known place, or returns nil.
func (e *Engine) find(ctx context.Context, target cluster.Target) (object.Object, error) {
	live, err := e.cluster.Get(ctx, target)
	if cluster.IsNotFound(err) {
		return nil, nil
	}
	// A refusal of the write that follows may quote the stored object.
	fields.HideSecrets(ctx, live)
	return live, err
}

// MarkRefreshed notes that this run has refreshed the object with a UID.
func (e *Engine) MarkRefreshed(uid string) { e.refreshed.Store(uid, true) }

// Refreshed reports whether this run has refreshed an object. Each change is planned again
// while it is applied, without a refresh, and an update must not then turn into a replacement.
func (e *Engine) Refreshed(uid string) bool {
	_, refreshed := e.refreshed.Load(uid)
	return refreshed
}
