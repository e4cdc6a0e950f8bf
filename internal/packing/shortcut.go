package packing

import (
	"context"
	"crypto/sha256"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/vmihailenco/msgpack/v5/msgpcode"

	"github.com/kubemux/terraform-provider-kubemux/internal/tfvalue"
)

// Shortcut lets the requests about a resource at rest pass by the framework, which spends
// several milliseconds on each resource. Its functions get the state as the framework would.
//
// What the framework makes of the arguments is not repeated here. It is asked once for each
// set of arguments, and only an answer of "valid" or "no change" is remembered.
type Shortcut struct {
	// Results are the computed attributes that differ from one resource to the next.
	Results []string
	// Unchanged reports whether a refresh would leave the state as it is.
	// If not, the context that it returns spares the refresh a second request.
	Unchanged func(context.Context, tfvalue.Attributes) (context.Context, bool)
	// NeedsNoApply reports whether only a change of the config could call for an apply.
	NeedsNoApply func(context.Context, tfvalue.Attributes) bool
	// Kept, if set, is told of each plan of no change that passes by the framework, and may fail it.
	Kept func(context.Context, tfvalue.Attributes) error
}

// question identifies a request by its arguments, without its body.
type question [sha256.Size]byte

func questionOf(typeName string, values ...tfvalue.Attributes) question {
	text := []byte(typeName)
	for _, attributes := range values {
		text = append(text, attributes.Join()...)
	}
	return sha256.Sum256(text)
}

func (s Server) validate(ctx context.Context, request *tfprotov6.ValidateResourceConfigRequest, config tfvalue.Attributes) (*tfprotov6.ValidateResourceConfigResponse, error) {
	q := questionOf(request.TypeName, config)
	if _, valid := s.answered.Load(q); valid {
		return &tfprotov6.ValidateResourceConfigResponse{}, nil
	}
	response, err := s.Inner.ValidateResourceConfig(ctx, request)
	if err != nil {
		return nil, err
	}
	if len(response.Diagnostics) == 0 {
		s.answered.Store(q, true)
	}
	return response, nil
}

// readOrSkip has the framework read a resource, unless the shortcut finds it unchanged.
func (s Server) readOrSkip(ctx context.Context, t *translator, request *tfprotov6.ReadResourceRequest) (*tfprotov6.ReadResourceResponse, error) {
	state := t.split(request.CurrentState)
	if state == nil || t.layout.Shortcut == nil {
		return s.Inner.ReadResource(ctx, request)
	}
	ctx, unchanged := t.layout.Shortcut.Unchanged(ctx, state)
	if !unchanged {
		return s.Inner.ReadResource(ctx, request)
	}
	return &tfprotov6.ReadResourceResponse{NewState: request.CurrentState, NewIdentity: request.CurrentIdentity, Private: request.Private}, nil
}

// planSameBody plans a config whose body is that of the state. Resources that differ only
// in body and results ask the same question, so the framework answers for the first of them.
func (s Server) planSameBody(ctx context.Context, t *translator, request *tfprotov6.PlanResourceChangeRequest) (*tfprotov6.PlanResourceChangeResponse, error) {
	shortcut := t.layout.Shortcut
	config := t.split(request.Config)
	state := t.split(request.PriorState)
	if shortcut == nil || setsAny(config, shortcut.Results) || !shortcut.NeedsNoApply(ctx, state) {
		return s.Inner.PlanResourceChange(ctx, request)
	}
	isBodyOrResult := func(name string, _ []byte) bool {
		return name == t.layout.Attribute || slices.Contains(shortcut.Results, name)
	}
	maps.DeleteFunc(config, isBodyOrResult)
	arguments := maps.Clone(state)
	maps.DeleteFunc(arguments, isBodyOrResult)
	q := questionOf(request.TypeName, config, arguments)
	if _, noChange := s.answered.Load(q); noChange {
		response := &tfprotov6.PlanResourceChangeResponse{PlannedState: request.PriorState, PlannedIdentity: request.PriorIdentity}
		if shortcut.Kept != nil {
			response.Diagnostics = Failure(shortcut.Kept(ctx, state))
		}
		return response, nil
	}
	response, err := s.Inner.PlanResourceChange(ctx, request)
	if err != nil {
		return nil, err
	}
	if len(response.Diagnostics) == 0 && SameState(response.PlannedState, request.PriorState) {
		s.answered.Store(q, true)
	}
	return response, nil
}

func setsAny(config tfvalue.Attributes, names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return !slices.Equal(config[name], []byte{msgpcode.Nil}) })
}
