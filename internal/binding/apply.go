package binding

import (
	"context"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/cluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/visit"
	"github.com/kubemux/terraform-provider-kubemux/internal/packing"
)

// objectless are the types that keep nothing in a cluster. Their update or destroy can harm none, and may need none.
var objectless = []string{
	"kubernetes_wait", "kubectl_server_version", "kubernetes_token_request_v1",
	"kubernetes_certificate_signing_request", "kubernetes_certificate_signing_request_v1",
}

// ApplyResourceChange checks the cluster before a change, whatever its plan has seen, and records it after.
func (s *Server) ApplyResourceChange(ctx context.Context, request *tfprotov6.ApplyResourceChangeRequest) (*tfprotov6.ApplyResourceChangeResponse, error) {
	deletes := isNull(request.PlannedState)
	if deletes && s.forgets(ctx, request.TypeName) {
		return &tfprotov6.ApplyResourceChangeResponse{NewState: null()}, nil
	}
	inner := *request
	var stored record
	stored, inner.PlannedPrivate = cut(request.PlannedPrivate)
	if isNull(request.PriorState) {
		// That was for the delete half.
		stored = record{}
	}
	followsUnknownPlan := !stored.Skipped.IsZero() && !deletes
	if slices.Contains(objectless, request.TypeName) && !isNull(request.PriorState) && !followsUnknownPlan {
		return s.apply(ctx, &inner, stored, visit.Same)
	}
	eng, err := s.engine(request.TypeName)
	if err != nil {
		// The resource reports this, if it needs the cluster.
		return s.apply(ctx, &inner, stored, visit.Same)
	}
	current, err := eng.Cluster().Identity(ctx)
	if err != nil {
		// Some changes need no cluster, and the others name their object when they fail.
		return s.apply(cluster.ReadOnly(ctx, err), &inner, stored, visit.Same)
	}
	place := visit.Same
	if stored.isBound() || !stored.Skipped.IsZero() {
		place, err = s.locate(ctx, eng, stored, &tfprotov6.ReadResourceRequest{
			TypeName:        request.TypeName,
			CurrentState:    request.PriorState,
			CurrentIdentity: request.PlannedIdentity,
			Private:         inner.PlannedPrivate,
		})
	}
	switch {
	case err != nil:
		// Given null beside an error, Terraform keeps the prior state whole.
		return &tfprotov6.ApplyResourceChangeResponse{NewState: null(), Diagnostics: packing.Failure(err)}, nil
	case deletes && place.Elsewhere():
		// Nothing here is this resource's, not even in a cluster that it may take over: no plan has shown those objects.
		return &tfprotov6.ApplyResourceChangeResponse{NewState: null()}, nil
	case place == visit.Same && current.UID == "":
		// Credentials with fewer rights do not weaken the record.
		current.UID = stored.UID
	}
	return s.apply(ctx, &inner, record{Identity: current, Patched: stored.Patched}, place)
}

func (s *Server) apply(ctx context.Context, request *tfprotov6.ApplyResourceChangeRequest, next record, place visit.Place) (*tfprotov6.ApplyResourceChangeResponse, error) {
	ctx, v := visit.Open(ctx, place, next.Patched)
	response, err := s.Inner.ApplyResourceChange(ctx, request)
	if err != nil {
		return nil, err
	}
	next.Patched = v.Findings().Patched
	response.Private = next.into(response.Private)
	return response, nil
}
