package lifecycle

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/engine"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/ready"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/track"
	"github.com/kubemux/terraform-provider-kubemux/internal/packing"
)

// Request is a Call about one object.
type Request struct {
	Call
	Record *track.Record
}

func (c Call) request() Request {
	var stored track.Stored
	c.Bodies.Record(&stored)
	return Request{Call: c, Record: track.Open(stored)}
}

func (r Request) saveRecord() { r.Bodies.SetRecord(r.Record.Stored()) }

// Declaration holds the constants of a type that manages one object.
type Declaration struct {
	Name            string
	IdentityVersion int64
	// Replace lists the attributes of which a change may force a replacement.
	Replace path.Paths
}

// FrontEnd is a resource type that manages one object. It translates between its model and
// bodies, and decides nothing.
type FrontEnd[Model any] interface {
	Declare() Declaration
	Schema() schema.Schema
	Timeout(m Model, operation string) types.String

	// Ref returns the identity as the model states it.
	Ref(r Request, m Model) object.Ref
	// Identified reports whether all of a planned identity is known.
	Identified(r Request, plan Model) bool
	Body(ctx context.Context, r Request, m Model) track.Body
	Options(m Model) engine.ApplyOptions
	// Deletion returns nil if the object must stay.
	Deletion(r Request, state Model) *engine.DeleteOptions
	// UnrecordedOrigin returns the import or move that only the attributes tell of, or "".
	UnrecordedOrigin(r Request, state Model) track.State

	// PlanCreate fills in the computed attributes of a new resource.
	PlanCreate(ctx context.Context, r Request, change Change[Model]) (Model, error)
	// Propose sets an existing resource's configuration beside its state. It also returns the plan so far.
	Propose(ctx context.Context, r Request, change Change[Model]) (Model, track.Proposal, error)
	// PlanUpdate fills in the computed attributes, as the verdict has it.
	PlanUpdate(ctx context.Context, r Request, change Change[Model], verdict track.Verdict) (Model, error)
	// Outgoing returns the planned body as it will be sent, or nil while that is not known.
	Outgoing(ctx context.Context, r Request, change Change[Model]) (object.Object, error)

	// Prepare readies the write of a planned change.
	Prepare(ctx context.Context, r Request, change Change[Model]) (Write[Model], error)
	// Judge readies a refresh.
	Judge(ctx context.Context, r Request, state Model) track.Judge
	// Observe brings the computed attributes in line with a refresh.
	Observe(ctx context.Context, r Request, state Model, seen track.Observation) (Model, error)
	// Storable returns the model with no unknown and no write-only value.
	Storable(r Request, m Model) Model
	// Import returns the state of an imported object, until a read fills it in.
	Import(r Request, ref object.Ref) (packing.State, error)
}

// Write is a front end's part in one create or update.
type Write[Model any] struct {
	// Plan is the planned model, with what only the configuration holds.
	Plan Model
	// Prepare, if set, turns a body into what is sent.
	Prepare func(object.Object) (object.Object, error)
	Ready   ready.Check
	// NeedsStatus says that Ready goes by the status, for which a new custom resource is then given time.
	NeedsStatus bool
	// MustBeNew refuses to adopt an object at create.
	MustBeNew bool
	// Retries is how often an apply that the cluster refused is repeated.
	Retries int64
	// Complete fills in the plan's unknown attributes from the written object.
	Complete func(live object.Object) Model
}

// LastChange returns the attribute last_change. It differs from the prior one, so that Terraform sees a change.
func LastChange(verdict track.Verdict, prior types.String) types.String {
	switch verdict.Summary {
	case "":
		return types.StringUnknown()
	case prior.ValueString():
		return types.StringValue(verdict.Summary + "(again)\n")
	}
	return types.StringValue(verdict.Summary)
}
