package binding

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/cluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/notice"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/visit"
	"github.com/kubemux/terraform-provider-kubemux/internal/settings"
)

// givenUp reports whether the user has given the cluster up, and it is in fact out of reach, and why.
func (s *Server) givenUp(ctx context.Context, typeName string) (isGivenUp bool, cause error) {
	if !settings.ForgetsUnreachable() || s.shared.Unknown() {
		return false, nil
	}
	eng, err := s.engine(typeName)
	if err != nil {
		// A cluster's entry in a kubeconfig often goes with it, so a block that leads nowhere counts too.
		return true, err
	}
	_, err = eng.Cluster().Identity(ctx)
	return cluster.IsUnreachable(err) && ctx.Err() == nil, err
}

// placeOfCreate is for the refresh of a destroy, which plans the create of each resource that it has just forgotten.
func (s *Server) placeOfCreate(ctx context.Context, typeName string) visit.Place {
	if isGivenUp, _ := s.givenUp(ctx, typeName); isGivenUp {
		return visit.GivenUp
	}
	return visit.Same
}

// forgets reports whether a resource is to be dropped from state, and warns of it.
func (s *Server) forgets(ctx context.Context, typeName string) bool {
	isGivenUp, cause := s.givenUp(ctx, typeName)
	if !isGivenUp {
		return false
	}
	notice.Warn(ctx, "A resource of an unreachable cluster is forgotten", fmt.Sprintf(
		"KUBEMUX_FORGET_UNREACHABLE is set, so this %s is dropped from state. Nothing was deleted. The cause: %v", typeName, cause))
	return true
}

// ValidateResourceConfig says what the variable does before it is done: Terraform shows no warning of a destroy's refresh.
func (s *Server) ValidateResourceConfig(ctx context.Context, request *tfprotov6.ValidateResourceConfigRequest) (*tfprotov6.ValidateResourceConfigResponse, error) {
	response, err := s.Inner.ValidateResourceConfig(ctx, request)
	if err != nil || !settings.ForgetsUnreachable() || s.reminded.Swap(true) {
		return response, err
	}
	response.Diagnostics = append(response.Diagnostics, &tfprotov6.Diagnostic{
		Severity: tfprotov6.DiagnosticSeverityWarning,
		Summary:  "KUBEMUX_FORGET_UNREACHABLE is set",
		Detail:   "Each resource whose cluster does not answer is dropped from state, and its objects are not deleted. Unset the variable after this command.",
	})
	return response, nil
}
