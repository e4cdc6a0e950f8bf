package binding

import (
	"context"
	"time"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/engine"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/visit"
	"github.com/kubemux/terraform-provider-kubemux/internal/packing"
)

// ReadResource refreshes a resource, and then checks whose objects it has found.
func (s *Server) ReadResource(ctx context.Context, request *tfprotov6.ReadResourceRequest) (*tfprotov6.ReadResourceResponse, error) {
	s.refreshes.Store(true)
	if s.forgets(ctx, request.TypeName) {
		return &tfprotov6.ReadResourceResponse{NewState: null()}, nil
	}
	inner := *request
	var stored record
	stored, inner.Private = cut(request.Private)
	visiting, v := visit.Open(ctx, visit.Same, stored.Patched)
	response, err := s.Inner.ReadResource(visiting, &inner)
	if err != nil {
		return nil, err
	}
	if packing.Failed(response.Diagnostics) {
		response.Private = request.Private
		return response, nil
	}
	stored, place, err := s.rebind(ctx, request.TypeName, stored, v.Findings())
	if err != nil {
		return &tfprotov6.ReadResourceResponse{NewState: request.CurrentState, Private: request.Private, Diagnostics: packing.Failure(err)}, nil
	}
	if place == visit.Empty && !isNull(response.NewState) {
		// The resource outlives its objects, as a bundle does. What it remembers of them does not hold here.
		visiting, _ = visit.Open(ctx, place, "")
		response, err = s.Inner.ReadResource(visiting, &inner)
		if err != nil {
			return nil, err
		}
	}
	response.Private = stored.into(response.Private)
	return response, nil
}

// rebind returns the record as a refresh leaves it. It stays the same where it can,
// since Terraform takes any change of private state for drift.
func (s *Server) rebind(ctx context.Context, typeName string, stored record, found visit.Findings) (record, visit.Place, error) {
	if s.shared.Unknown() {
		stored.Skipped = s.planTime()
		return stored, visit.Unknown, nil
	}
	stored.Skipped = time.Time{}
	if found.None() {
		return stored, visit.Same, nil
	}
	eng, err := s.engine(typeName)
	if err != nil {
		return stored, visit.Same, err
	}
	if !stored.isBound() {
		// The address costs no request. The next write adds the UID.
		stored.Identity = eng.Cluster().Address()
	}
	if !inDoubt(eng, stored, found) {
		return stored, visit.Same, nil
	}
	place, err := s.judge(ctx, eng, stored, found)
	if err != nil || place == visit.Same {
		return stored, place, err
	}
	current, err := eng.Cluster().Identity(ctx)
	return record{Identity: current}, place, err
}

// nextSecond waits for a whole second to begin. The server stamps objects with whole seconds,
// so only such a time parts those from before a plan from those after it.
func nextSecond() time.Time {
	next := time.Now().Truncate(time.Second).Add(time.Second)
	time.Sleep(time.Until(next))
	return next.UTC()
}

// inDoubt reports whether it is worth a request to learn which cluster a refresh has looked at.
func inDoubt(eng *engine.Engine, stored record, found visit.Findings) bool {
	switch {
	case found.Recognized:
		return false
	case !stored.Same(eng.Cluster().Address()):
		return true
	}
	// A cluster may be rebuilt behind its old address, but only a UID can tell.
	return found.Changed && stored.UID != ""
}
