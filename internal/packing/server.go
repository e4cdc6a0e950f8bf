package packing

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/vmihailenco/msgpack/v5/msgpcode"

	"github.com/kubemux/terraform-provider-kubemux/internal/explain"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/notice"
	"github.com/kubemux/terraform-provider-kubemux/internal/packing/blob"
	"github.com/kubemux/terraform-provider-kubemux/internal/settings"
	"github.com/kubemux/terraform-provider-kubemux/internal/tfvalue"
)

// Inner is the server that the middleware wraps.
type Inner interface {
	tfprotov6.ProviderServer
	tfprotov6.ListResourceServer
}

// Server packs the resource types that have a layout, and passes all else through.
type Server struct {
	Inner
	shared  *settings.Shared
	layouts map[string]Layout
	// answered holds each question to which the framework has said "valid" or "no change".
	answered *sync.Map
	// recoders holds a recoder for each type.
	recoders *sync.Map
}

// NewServer wraps the framework's server.
func NewServer(inner Inner, shared *settings.Shared, layouts map[string]Layout) Server {
	return Server{Inner: inner, shared: shared, layouts: layouts, answered: &sync.Map{}, recoders: &sync.Map{}}
}

// begin returns a nil translator for a type without a layout.
func (s Server) begin(ctx context.Context, typeName string, private []byte) (context.Context, *translator) {
	layout, packed := s.layouts[typeName]
	if !packed {
		return ctx, nil
	}
	x, err := NewExchange(layout, s.shared.Storage(), private)
	if err != nil {
		x, _ = NewExchange(layout, s.shared.Storage(), nil)
	}
	return context.WithValue(ctx, exchangeKey{}, x), &translator{Exchange: x, err: err}
}

// end lets go of the bodies. The framework keeps the context of every request for as long as it runs:
// https://github.com/hashicorp/terraform-plugin-framework/blob/v1.19.0/internal/proto6server/serve.go
func (t *translator) end() {
	if t != nil {
		*t.Exchange = Exchange{}
	}
}

func (t *translator) diagnostics() []*tfprotov6.Diagnostic {
	if t.err == nil {
		return nil
	}
	return []*tfprotov6.Diagnostic{{
		Severity: tfprotov6.DiagnosticSeverityError, Summary: "Cannot read the resource's state", Detail: t.err.Error() + ".",
	}}
}

// Failure words an error, which may be nil, for a server that works at protocol level.
func Failure(err error) []*tfprotov6.Diagnostic {
	if err == nil {
		return nil
	}
	problem := explain.Error(err, explain.Advice{})
	return []*tfprotov6.Diagnostic{{Severity: tfprotov6.DiagnosticSeverityError, Summary: problem.Summary, Detail: problem.Detail}}
}

// Failed reports whether a reply holds an error.
func Failed(diagnostics []*tfprotov6.Diagnostic) bool {
	return slices.ContainsFunc(diagnostics, func(d *tfprotov6.Diagnostic) bool { return d.Severity == tfprotov6.DiagnosticSeverityError })
}

// ValidateResourceConfig hides bodies from the framework. They are checked at plan, where
// an unchanged one can be skipped.
func (s Server) ValidateResourceConfig(ctx context.Context, request *tfprotov6.ValidateResourceConfigRequest) (*tfprotov6.ValidateResourceConfigResponse, error) {
	ctx, t := s.begin(ctx, request.TypeName, nil)
	defer t.end()
	if t == nil {
		return s.Inner.ValidateResourceConfig(ctx, request)
	}
	inner := *request
	attributes := t.split(request.Config)
	if attributes == nil {
		return s.Inner.ValidateResourceConfig(ctx, request)
	}
	for _, name := range append(slices.Clip(t.layout.Dynamic), t.layout.Attribute) {
		// Nulls and unknowns stay. They are short, so a long value need not be decoded to tell.
		isLong := len(attributes[name]) > 256
		if isLong || t.get(attributes, name).IsKnownNonNull() {
			attributes.Set(name, slices.Contains(t.layout.Dynamic, name), tfvalue.Text(handlePrefix))
		}
	}
	inner.Config = &tfprotov6.DynamicValue{MsgPack: attributes.Join()}
	return s.validate(ctx, &inner, attributes)
}

// ReadResource brings the stored form in line with state_storage. Upgrade could not:
// it has no private state.
func (s Server) ReadResource(ctx context.Context, request *tfprotov6.ReadResourceRequest) (*tfprotov6.ReadResourceResponse, error) {
	ctx, t := s.begin(ctx, request.TypeName, request.Private)
	defer t.end()
	if t == nil {
		return s.Inner.ReadResource(ctx, request)
	}
	inner := *request
	var prior, stored tfvalue.Value
	inner.CurrentState, prior = t.inbound(request.CurrentState, nil)
	inner.Private = frameworkPrivate(request.Private)
	t.verify(ctx, prior)
	if problems := t.diagnostics(); problems != nil {
		return &tfprotov6.ReadResourceResponse{Diagnostics: problems}, nil
	}
	response, err := s.readOrSkip(ctx, t, &inner)
	if err != nil {
		return nil, err
	}
	response.NewState, _ = t.outbound(response.NewState, func(value tfvalue.Value) tfvalue.Value {
		stored = t.Stored(value)
		return stored
	})
	newlyPacked := t.Packed(stored) && !t.Packed(prior)
	if newlyPacked && !t.Fresh {
		notice.Warn(ctx, "A large body is now packed in state", fmt.Sprintf(
			"From the next apply, state holds a short stub in place of this resource's %[1]s, and references to %[1]s see that stub. "+
				`The object in the cluster does not change. To keep bodies as written, set state_storage = "full" in the provider block.`, t.layout.Attribute))
	}
	t.check(t.keepOnly(stored))
	response.Private = t.encode(response.Private)
	response.Diagnostics = append(response.Diagnostics, t.diagnostics()...)
	return response, nil
}

// verify drops the damaged bodies of a stub, so that the plan restores them from the config.
func (t *translator) verify(ctx context.Context, stub tfvalue.Value) {
	for _, digest := range t.layout.Codec.Digests(stub) {
		_, err := t.find(digest)
		expected := t.storage != settings.StorageHash || t.private.Bodies[digest] != nil
		switch {
		case errors.Is(err, blob.ErrNewerFormat):
			t.check(fmt.Errorf("cannot unpack %s: %w. Upgrade the provider", t.layout.Attribute, err))
		case err != nil && expected:
			delete(t.private.Bodies, digest)
			notice.Warn(ctx, "A packed body is missing or damaged", fmt.Sprintf(
				"State has only the stub of this resource's %s: %v. The next apply restores it from the configuration. "+
					"Until then the configuration is compared with the cluster.", t.layout.Attribute, err))
		}
	}
}

// PlanResourceChange plans the stub of a large body.
func (s Server) PlanResourceChange(ctx context.Context, request *tfprotov6.PlanResourceChangeRequest) (*tfprotov6.PlanResourceChangeResponse, error) {
	ctx, t := s.begin(ctx, request.TypeName, request.PriorPrivate)
	defer t.end()
	if t == nil {
		return s.Inner.PlanResourceChange(ctx, request)
	}
	inner := *request
	var prior, written, planned tfvalue.Value
	inner.PriorState, prior = t.inbound(request.PriorState, nil)
	inner.Config, planned = t.inbound(request.Config, func(value tfvalue.Value) tfvalue.Value {
		written = value
		// An unchanged body stays as state has it. Only a read packs it, so packing is never a change.
		if value.Equal(prior) {
			return prior
		}
		return t.pack(value, prior)
	})
	inner.ProposedNewState = t.proposal(request.ProposedNewState, planned)
	inner.PriorPrivate = nil
	if problems := t.diagnostics(); problems != nil {
		return &tfprotov6.PlanResourceChangeResponse{Diagnostics: problems}, nil
	}
	var response *tfprotov6.PlanResourceChangeResponse
	var err error
	sameBody := prior.IsKnownNonNull() && planned.Equal(prior)
	if sameBody && !t.Repairable(prior) {
		response, err = s.planSameBody(ctx, t, &inner)
	} else {
		response, err = s.Inner.PlanResourceChange(ctx, &inner)
	}
	if err != nil {
		return nil, err
	}
	response.PlannedState, planned = t.outbound(response.PlannedState, nil)
	plansNewStub := planned.Kind != tfvalue.Null && !planned.Equal(written) && !planned.Equal(prior)
	needsLegacyRules := plansNewStub || t.plansUnsetArgument(&inner, response) || plansUnaskedChange(request, response)
	//nolint:staticcheck // Without the flag, Terraform refuses a stub in place of the configured body.
	response.UnsafeToUseLegacyTypeSystem = !Failed(response.Diagnostics) && needsLegacyRules
	// The apply gets the config again, so the new body need not travel in private state.
	response.PlannedPrivate = t.encode(nil)
	response.Diagnostics = append(response.Diagnostics, t.diagnostics()...)
	return response, nil
}

// proposal puts the stored form into the proposed state, whose own copy of the body is never decoded.
func (t *translator) proposal(proposed *tfprotov6.DynamicValue, stored tfvalue.Value) *tfprotov6.DynamicValue {
	attributes := t.split(proposed)
	if attributes == nil {
		return proposed
	}
	if t.layout.Attribute != "" {
		attributes.Set(t.layout.Attribute, false, tfvalue.Value{})
	}
	translated, _ := t.inbound(&tfprotov6.DynamicValue{MsgPack: attributes.Join()}, func(tfvalue.Value) tfvalue.Value { return stored })
	return translated
}

// ApplyResourceChange applies the planned body. Under ignore_changes the config holds another
// one, so the config serves only as a source of bodies, by digest.
func (s Server) ApplyResourceChange(ctx context.Context, request *tfprotov6.ApplyResourceChangeRequest) (*tfprotov6.ApplyResourceChangeResponse, error) {
	ctx, t := s.begin(ctx, request.TypeName, request.PlannedPrivate)
	defer t.end()
	if t == nil {
		return s.Inner.ApplyResourceChange(ctx, request)
	}
	inner := *request
	var prior, planned, stored tfvalue.Value
	inner.PriorState, prior = t.inbound(request.PriorState, nil)
	inner.PlannedState, planned = t.inbound(request.PlannedState, nil)
	inner.Config, _ = t.inbound(request.Config, func(value tfvalue.Value) tfvalue.Value { return t.pack(value, planned) })
	inner.PlannedPrivate = nil
	if problems := t.diagnostics(); problems != nil {
		return &tfprotov6.ApplyResourceChangeResponse{NewState: request.PriorState, Private: request.PlannedPrivate, Diagnostics: problems}, nil
	}
	response, err := s.Inner.ApplyResourceChange(ctx, &inner)
	if err != nil {
		return nil, err
	}
	if Failed(response.Diagnostics) && SameState(response.NewState, inner.PriorState) {
		// Given null, Terraform keeps the prior state whole. Given that state itself, it would mark
		// the paths that are sensitive in the new config, and so lay the old secrets bare. See apply in
		// https://github.com/hashicorp/terraform/blob/1c04d19ae65c89463f2510f979aeaeb8ed9e08c4/internal/terraform/node_resource_abstract_instance.go
		response.NewState = &tfprotov6.DynamicValue{MsgPack: []byte{msgpcode.Nil}}
		response.NewIdentity = nil
	}
	response.NewState, stored = t.outbound(response.NewState, nil)
	if stored.Kind == tfvalue.Null && Failed(response.Diagnostics) {
		stored = prior
	}
	t.check(t.keepOnly(stored))
	response.Private = t.encode(nil)
	response.Diagnostics = append(response.Diagnostics, t.diagnostics()...)
	return response, nil
}
