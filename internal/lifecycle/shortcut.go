package lifecycle

import (
	"context"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/track"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/visit"
	"github.com/kubemux/terraform-provider-kubemux/internal/overlap"
	"github.com/kubemux/terraform-provider-kubemux/internal/packing"
	"github.com/kubemux/terraform-provider-kubemux/internal/tfvalue"
)

// readingKey carries what the shortcut has read to the full refresh.
type readingKey struct{}

// Shortcut is a front end's part in letting a resource at rest pass by the framework.
type Shortcut struct {
	// Results are the computed attributes that differ from one resource to the next.
	Results []string
	// Body describes the stored object. It reports false if a refresh would change the state in any case.
	Body func(ctx context.Context, r Request, state tfvalue.Attributes) (track.Body, bool)
	// Ref returns the identity as the state has it.
	Ref func(bodies *packing.Exchange, state tfvalue.Attributes) object.Ref
	// NeedsApply, if set, reports a reason to apply that only the state shows.
	NeedsApply func(state tfvalue.Attributes) bool
}

// On returns the shortcut as package packing takes it.
func (s Shortcut) On(backend Backend) *packing.Shortcut {
	return &packing.Shortcut{
		Results: s.Results,
		Unchanged: func(ctx context.Context, state tfvalue.Attributes) (context.Context, bool) {
			return s.unchanged(ctx, backend.callOf(ctx).request(), state)
		},
		NeedsNoApply: func(ctx context.Context, state tfvalue.Attributes) bool {
			if visit.PlaceOf(ctx) != visit.Same || s.NeedsApply != nil && s.NeedsApply(state) {
				return false
			}
			return backend.callOf(ctx).request().Record.AtRest()
		},
		Kept: func(ctx context.Context, state tfvalue.Attributes) error {
			ref := s.Ref(backend.callOf(ctx).Bodies, state)
			return backend.Intend(ctx, overlap.One(overlap.Resource{Type: backend.Advice.Type}, overlap.Holds, ref))
		},
	}
}

// unchanged reports whether the object is as the last refresh saw it.
func (s Shortcut) unchanged(ctx context.Context, r Request, state tfvalue.Attributes) (context.Context, bool) {
	body, usable := s.Body(ctx, r, state)
	if !usable || r.Record.Adopted() {
		return ctx, false
	}
	eng, err := r.Engine()
	if err != nil || !r.Record.UpToDate(eng, body) {
		return ctx, false
	}
	reading := r.Record.Read(ctx, eng, body)
	return context.WithValue(ctx, readingKey{}, &reading), reading.Unchanged()
}
