package lifecycle

import (
	"context"
	"sync"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/track"
	"github.com/kubemux/terraform-provider-kubemux/internal/packing"
	"github.com/kubemux/terraform-provider-kubemux/internal/tfvalue"
)

// Call is what comes with one request about one resource, beside its values.
type Call struct {
	Backend
	// Bodies holds the packed bodies and the private state.
	Bodies *packing.Exchange

	// reading is what the shortcut has just read of the object, if anything.
	reading *track.Reading
}

// callOf is the one place that reads a request's context.
func (b Backend) callOf(ctx context.Context) Call {
	reading, _ := ctx.Value(readingKey{}).(*track.Reading)
	return Call{Backend: b, Bodies: packing.From(ctx), reading: reading}
}

// Change is a create or an update.
type Change[Model any] struct {
	Plan Model
	// State is nil for a create.
	State *Model
	// Config decodes the configuration. That takes the framework a while, so it is done on demand.
	Config func() Model
}

// Planned is the answer to a plan.
type Planned[Model any] struct {
	Model Model
	// Replace lists the attributes that force a replacement. Terraform keeps those that differ.
	Replace path.Paths
}

// Result is what a read or an apply leaves in state.
type Result[Model any] struct {
	Model Model
	// Identity is nil for a type that has none.
	Identity *object.Ref
	// Gone takes the resource out of state.
	Gone bool
}

// Handler is what a resource type does, in plain values.
type Handler[Model any] interface {
	Schema() schema.Schema
	// Timeout returns the configured limit of "create", "update" or "delete".
	Timeout(m Model, operation string) types.String
	Plan(ctx context.Context, call Call, change Change[Model]) (Planned[Model], error)
	// PlanDelete may warn of what a delete will do, or refuse it. It changes nothing.
	PlanDelete(ctx context.Context, call Call, state Model) error
	// Apply returns nil if there is nothing to store. A result is stored even beside an error.
	Apply(ctx context.Context, call Call, change Change[Model]) (*Result[Model], error)
	Read(ctx context.Context, call Call, state Model) (Result[Model], error)
	Delete(ctx context.Context, call Call, state Model) error
}

// Resource serves a Handler to the plugin framework.
type Resource[Model any] struct {
	Backend Backend
	Name    string
	Handler Handler[Model]
}

var _ resource.ResourceWithModifyPlan = Resource[struct{}]{}

// Metadata names the type.
func (r Resource[Model]) Metadata(_ context.Context, _ resource.MetadataRequest, response *resource.MetadataResponse) {
	response.TypeName = r.Name
}

// Schema declares the type.
func (r Resource[Model]) Schema(_ context.Context, _ resource.SchemaRequest, response *resource.SchemaResponse) {
	response.Schema = r.Handler.Schema()
}

// ModifyPlan plans a create, an update or a delete.
func (r Resource[Model]) ModifyPlan(ctx context.Context, request resource.ModifyPlanRequest, response *resource.ModifyPlanResponse) {
	if request.Plan.Raw.IsNull() {
		r.planDelete(ctx, request.State, &response.Diagnostics)
		return
	}
	change := decodeChange[Model](ctx, request.Config, request.Plan, request.State, &response.Diagnostics)
	if response.Diagnostics.HasError() {
		return
	}
	planned, err := r.Handler.Plan(ctx, r.Backend.callOf(ctx), change)
	if r.Backend.Report(&response.Diagnostics, err) {
		return
	}
	response.RequiresReplace = planned.Replace
	response.Diagnostics.Append(response.Plan.Set(ctx, planned.Model)...)
}

func (r Resource[Model]) planDelete(ctx context.Context, stored tfsdk.State, diagnostics *diag.Diagnostics) {
	if stored.Raw.IsNull() {
		return
	}
	state := decode[Model](ctx, stored, diagnostics)
	if !diagnostics.HasError() {
		r.Backend.Report(diagnostics, r.Handler.PlanDelete(ctx, r.Backend.callOf(ctx), state))
	}
}

// Create applies a new resource.
func (r Resource[Model]) Create(ctx context.Context, request resource.CreateRequest, response *resource.CreateResponse) {
	change := decodeChange[Model](ctx, request.Config, request.Plan, tfsdk.State{}, &response.Diagnostics)
	r.apply(ctx, "create", change, reply{&response.State, response.Identity, &response.Diagnostics})
}

// Update applies a changed resource.
func (r Resource[Model]) Update(ctx context.Context, request resource.UpdateRequest, response *resource.UpdateResponse) {
	change := decodeChange[Model](ctx, request.Config, request.Plan, request.State, &response.Diagnostics)
	r.apply(ctx, "update", change, reply{&response.State, response.Identity, &response.Diagnostics})
}

func (r Resource[Model]) apply(ctx context.Context, operation string, change Change[Model], into reply) {
	if into.diagnostics.HasError() {
		return
	}
	ctx, cancel := tfvalue.Deadline(ctx, r.Handler.Timeout(change.Plan, operation), tfvalue.DefaultTimeout)
	defer cancel()
	result, err := r.Handler.Apply(ctx, r.Backend.callOf(ctx), change)
	r.Backend.Report(into.diagnostics, err)
	if result != nil {
		result.store(ctx, into)
	}
}

// Read refreshes a resource.
func (r Resource[Model]) Read(ctx context.Context, request resource.ReadRequest, response *resource.ReadResponse) {
	state := decode[Model](ctx, request.State, &response.Diagnostics)
	if response.Diagnostics.HasError() {
		return
	}
	result, err := r.Handler.Read(ctx, r.Backend.callOf(ctx), state)
	if r.Backend.Report(&response.Diagnostics, err) {
		return
	}
	result.store(ctx, reply{&response.State, response.Identity, &response.Diagnostics})
}

// Delete destroys a resource.
func (r Resource[Model]) Delete(ctx context.Context, request resource.DeleteRequest, response *resource.DeleteResponse) {
	state := decode[Model](ctx, request.State, &response.Diagnostics)
	if response.Diagnostics.HasError() {
		return
	}
	ctx, cancel := tfvalue.Deadline(ctx, r.Handler.Timeout(state, "delete"), tfvalue.DefaultTimeout)
	defer cancel()
	r.Backend.Report(&response.Diagnostics, r.Handler.Delete(ctx, r.Backend.callOf(ctx), state))
}

// reply is the part that the framework's responses have in common.
type reply struct {
	state       *tfsdk.State
	identity    *tfsdk.ResourceIdentity
	diagnostics *diag.Diagnostics
}

func (r Result[Model]) store(ctx context.Context, into reply) {
	into.diagnostics.Append(into.state.Set(ctx, r.Model)...)
	if r.Identity != nil {
		into.diagnostics.Append(SetIdentity(ctx, into.identity, *r.Identity)...)
	}
	if r.Gone {
		into.state.RemoveResource(ctx)
	}
}

// encoded is a configuration, a plan or a state.
type encoded interface {
	Get(ctx context.Context, target any) diag.Diagnostics
}

func decode[Model any](ctx context.Context, from encoded, diagnostics *diag.Diagnostics) Model {
	var m Model
	diagnostics.Append(from.Get(ctx, &m)...)
	return m
}

func decodeChange[Model any](ctx context.Context, config tfsdk.Config, plan tfsdk.Plan, state tfsdk.State, diagnostics *diag.Diagnostics) Change[Model] {
	change := Change[Model]{
		Plan:   decode[Model](ctx, plan, diagnostics),
		Config: sync.OnceValue(func() Model { return decode[Model](ctx, config, diagnostics) }),
	}
	if !state.Raw.IsNull() {
		change.State = new(decode[Model](ctx, state, diagnostics))
	}
	return change
}
