package binding

import (
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/kubemux/terraform-provider-kubemux/internal/explain"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/cluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/visit"
	"github.com/kubemux/terraform-provider-kubemux/internal/packing"
)

// PlanResourceChange tells a resource's plan where it is. The record goes on to the apply,
// and through the create half of a replacement to its delete half.
func (s *Server) PlanResourceChange(ctx context.Context, request *tfprotov6.PlanResourceChangeRequest) (*tfprotov6.PlanResourceChangeResponse, error) {
	inner := *request
	var stored record
	stored, inner.PriorPrivate = cut(request.PriorPrivate)
	place, err := s.placeAtPlan(ctx, &inner, stored)
	if err != nil {
		return &tfprotov6.PlanResourceChangeResponse{Diagnostics: packing.Failure(err)}, nil
	}
	response, found, err := s.plan(ctx, &inner, stored, place)
	if err != nil {
		return nil, err
	}
	if !isNull(request.PriorState) {
		err = errors.Join(s.checkAdoptions(ctx, request.TypeName, stored, place, found), checkStillAnUpdate(request.TypeName, stored, place, response))
		response.Diagnostics = append(response.Diagnostics, packing.Failure(err)...)
	}
	if isNull(request.PriorState) && !stored.isBound() {
		// The plan for a tainted resource is that of a create, and is all that its delete half gets.
		if eng, err := s.engine(request.TypeName); err == nil {
			stored.Identity = eng.Cluster().Address()
		}
	}
	response.PlannedPrivate = stored.into(response.PlannedPrivate)
	return response, nil
}

// placeAtPlan asks the cluster only where no refresh has, and something hints at another cluster.
func (s *Server) placeAtPlan(ctx context.Context, request *tfprotov6.PlanResourceChangeRequest, stored record) (visit.Place, error) {
	switch {
	case s.shared.Unknown() && (!isNull(request.PriorState) || stored != record{}):
		// A create that has a record is half of a replacement.
		return visit.Unknown, nil
	case isNull(request.PriorState):
		return s.placeOfCreate(ctx, request.TypeName), nil
	}
	wasUnknown := !stored.Skipped.IsZero()
	if !wasUnknown && (s.refreshes.Load() || !stored.isBound()) {
		return visit.Same, nil
	}
	eng, err := s.engine(request.TypeName)
	if err != nil {
		return visit.Same, unlessOffline(err, wasUnknown)
	}
	if !wasUnknown && stored.Same(eng.Cluster().Address()) {
		return visit.Same, nil
	}
	place, err := s.locate(ctx, eng, stored, &tfprotov6.ReadResourceRequest{
		TypeName:        request.TypeName,
		CurrentState:    request.PriorState,
		CurrentIdentity: request.PriorIdentity,
		Private:         request.PriorPrivate,
	})
	if cluster.IsUnreachable(err) {
		return visit.Same, unlessOffline(err, wasUnknown)
	}
	return place, err
}

// unlessOffline lets a plan without a refresh do without a cluster, since its apply checks again.
// The plan that follows an unknown cluster cannot: if it finds nothing to do, there is no apply.
func unlessOffline(err error, wasUnknown bool) error {
	if wasUnknown {
		return err
	}
	return nil
}

// plan has the resource planned for its place, as far as that cannot contradict an earlier plan.
func (s *Server) plan(ctx context.Context, request *tfprotov6.PlanResourceChangeRequest, stored record, place visit.Place) (*tfprotov6.PlanResourceChangeResponse, visit.Findings, error) {
	if place.Elsewhere() && stored.Skipped.IsZero() {
		// This may be the apply of a plan that was saved on the old cluster, and Terraform refuses
		// new unknown values. Any change will do, since its apply finds the place too.
		response, found, err := s.plan(ctx, request, stored, visit.Same)
		if err != nil || packing.Failed(response.Diagnostics) || !packing.SameState(request.PriorState, response.PlannedState) {
			return response, found, err
		}
	}
	ctx, v := visit.Open(ctx, place, "")
	response, err := s.Inner.PlanResourceChange(ctx, request)
	return response, v.Findings(), err
}

// checkAdoptions refuses the objects that a bundle would take over with new documents, on its way to another cluster.
func (s *Server) checkAdoptions(ctx context.Context, typeName string, stored record, place visit.Place, found visit.Findings) error {
	left := s.left.Load()
	if len(found.Namesakes) == 0 || left == nil || !place.Elsewhere() && !s.refreshes.Load() {
		return nil
	}
	eng, err := s.engine(typeName)
	if err != nil {
		return err
	}
	// Its refresh has already bound it to this cluster.
	stored.Identity = *left
	_, err = s.judge(ctx, eng, stored, found)
	return err
}

// checkStillAnUpdate is for the plan within an apply, which cannot turn an update into a replacement.
func checkStillAnUpdate(typeName string, stored record, place visit.Place, response *tfprotov6.PlanResourceChangeResponse) error {
	if stored.Skipped.IsZero() || place == visit.Unknown || len(response.RequiresReplace) == 0 {
		return nil
	}
	return explain.Problemf("The object must be replaced after all", "This %s was planned as an update while the provider block was not known. "+
		"A value has since turned out to call for a replacement. Nothing was changed. Apply again to plan it", typeName)
}
