package binding

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/vmihailenco/msgpack/v5/msgpcode"

	"github.com/kubemux/terraform-provider-kubemux/internal/explain"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/cluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/engine"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/notice"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/visit"
	"github.com/kubemux/terraform-provider-kubemux/internal/packing"
	"github.com/kubemux/terraform-provider-kubemux/internal/settings"
)

// Server checks the cluster of each request about a resource, and passes all else through.
type Server struct {
	packing.Inner
	shared *settings.Shared
	// refreshes says that this run refreshes resources, and so has looked at each before its plan.
	refreshes atomic.Bool
	// left is the state's cluster, once this run has found that it is not the provider's.
	left atomic.Pointer[cluster.Identity]
	// planTime is the time of this run, if it cannot refresh.
	planTime func() time.Time
	// reminded says that a warning has told of KUBEMUX_FORGET_UNREACHABLE.
	reminded atomic.Bool
}

// NewServer wraps the server of all resource types.
func NewServer(inner packing.Inner, shared *settings.Shared) *Server {
	return &Server{Inner: inner, shared: shared, planTime: sync.OnceValue(nextSecond)}
}

// MoveResourceState keeps the cluster of a resource that changes its type.
func (s *Server) MoveResourceState(ctx context.Context, request *tfprotov6.MoveResourceStateRequest) (*tfprotov6.MoveResourceStateResponse, error) {
	inner := *request
	var stored record
	stored, inner.SourcePrivate = cut(request.SourcePrivate)
	response, err := s.Inner.MoveResourceState(ctx, &inner)
	if err != nil {
		return nil, err
	}
	response.TargetPrivate = stored.into(response.TargetPrivate)
	return response, nil
}

func (s *Server) engine(typeName string) (*engine.Engine, error) {
	return s.shared.Engine(settings.FamilyOf(typeName))
}

// judge decides on what a refresh has found, and warns once if a cluster is left behind.
func (s *Server) judge(ctx context.Context, eng *engine.Engine, stored record, found visit.Findings) (visit.Place, error) {
	current, err := eng.Cluster().Identity(ctx)
	if err != nil {
		return visit.Same, err
	}
	place, err := decide(evidence{
		stored:      stored,
		current:     current,
		found:       found,
		accepted:    s.shared.AcceptedCluster(),
		createdHere: eng.Ledger().Created,
	})
	if place == visit.Same || !stored.isBound() || found.None() {
		return place, err
	}
	if s.left.CompareAndSwap(nil, &stored.Identity) {
		notice.Warn(ctx, "The cluster has changed", fmt.Sprintf(
			"The state belongs to the cluster %s, and the provider is connected to the cluster %s. An apply creates what is missing there, "+
				"and Terraform no longer manages what is in the first. If the cluster was not rebuilt or replaced, do not apply: "+
				"check the workspace, the backend, and the provider's host and kubeconfig context.", stored.Identity, current))
	}
	return place, nil
}

// locate finds the place of a resource that this run has not refreshed. On another cluster, that takes a refresh.
func (s *Server) locate(ctx context.Context, eng *engine.Engine, stored record, read *tfprotov6.ReadResourceRequest) (visit.Place, error) {
	current, err := eng.Cluster().Identity(ctx)
	if err != nil || stored.Same(current) {
		return visit.Same, err
	}
	// Nobody has asked for this refresh, so its warnings are dropped.
	quiet, board := notice.Open(ctx)
	quiet, v := visit.Open(quiet, visit.Same, stored.Patched)
	response, err := s.Inner.ReadResource(quiet, read)
	if err != nil {
		return visit.Same, err
	}
	if at := slices.IndexFunc(response.Diagnostics, isError); at >= 0 {
		return visit.Same, explain.Problemf("Cannot tell whose objects the cluster has",
			"The provider may be connected to another cluster than this %s was applied to, so nothing was changed. %s",
			read.TypeName, board.Scrub(response.Diagnostics[at].Detail))
	}
	return s.judge(ctx, eng, stored, v.Findings())
}

func null() *tfprotov6.DynamicValue { return &tfprotov6.DynamicValue{MsgPack: []byte{msgpcode.Nil}} }

func isNull(value *tfprotov6.DynamicValue) bool { return value == nil || len(value.MsgPack) <= 1 }

func isError(d *tfprotov6.Diagnostic) bool { return d.Severity == tfprotov6.DiagnosticSeverityError }
