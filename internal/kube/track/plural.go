package track

import (
	"context"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/cluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/engine"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// notePlural remembers where a custom resource was just written. Discovery's answer is still at hand.
func (r *Record) notePlural(ctx context.Context, eng *engine.Engine, ref object.Ref) {
	if !isCustom(ref) {
		return
	}
	target, _ := eng.Locate(ctx, ref) // Without a plural, a refresh asks discovery.
	r.stored.Plural = target.Plural
}

// Plural returns the remembered plural of a custom resource, or "".
func (r *Record) Plural() string { return r.stored.Plural }

// fetchWhole saves the round trip to discovery where the object is still in its remembered place.
// Only finding that very object counts. Discovery decides what anything else means, a 404 above all.
func (r *Record) fetchWhole(ctx context.Context, eng *engine.Engine, b Body) (object.Object, error) {
	read, discoverAndRead := eng.Cluster().Read, eng.Refresh
	if b.Large {
		read, discoverAndRead = eng.Cluster().Get, eng.Get
	}
	if r.stored.Plural == "" || r.stored.Namespaced == nil {
		return discoverAndRead(ctx, b.Ref)
	}
	place := cluster.Resource{APIVersion: b.Ref.APIVersion, Kind: b.Ref.Kind, Plural: r.stored.Plural, Namespaced: *r.stored.Namespaced}
	live, err := read(ctx, place.At(b.Ref))
	if err == nil && live.UID() == r.stored.LiveUID {
		return live, nil
	}
	if cluster.IsTransient(err) {
		// It has had its retries.
		return nil, &cluster.ObjectError{Ref: b.Ref, Cause: err}
	}
	return discoverAndRead(ctx, b.Ref)
}
