package manifest

import (
	"cmp"
	"context"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/engine"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/fields"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/track"
	"github.com/kubemux/terraform-provider-kubemux/internal/lifecycle"
	"github.com/kubemux/terraform-provider-kubemux/internal/packing"
	"github.com/kubemux/terraform-provider-kubemux/internal/tfvalue"
)

// frontEnd is kubernetes_manifest.
type frontEnd struct{}

func (frontEnd) Declare() lifecycle.Declaration {
	return lifecycle.Declaration{Name: typeName, IdentityVersion: version, Replace: path.Paths{path.Root("manifest")}}
}

func (frontEnd) Timeout(m model, operation string) types.String {
	return only[types.String](m.Timeouts, operation)
}

func (frontEnd) Ref(r lifecycle.Request, m model) object.Ref {
	return lifecycle.RefOf(m.manifest(r.Bodies))
}

func (f frontEnd) Identified(r lifecycle.Request, plan model) bool {
	return f.Ref(r, plan).Name != "" && identityKnown(plan.manifest(r.Bodies))
}

func (f frontEnd) Body(ctx context.Context, r lifecycle.Request, m model) track.Body {
	stored := m.manifest(r.Bodies)
	digest, large := measure(stored)
	return track.Body{
		Ref:      lifecycle.RefOf(stored),
		Digest:   digest,
		Large:    large,
		Ignore:   object.NewPatterns(m.computedFields()...),
		Method:   f.Options(m).Method,
		Computed: true,
		Mask:     m.mask(),
		Load: func() (object.Object, error) {
			manifest, err := r.Bodies.Expand(stored)
			if err != nil {
				return nil, err
			}
			o := load(manifest)
			if manifest.Known() {
				m.mask().Hide(ctx, o)
			}
			return o, nil
		},
	}
}

func (frontEnd) Options(m model) engine.ApplyOptions {
	manager := cmp.Or(only[types.String](m.FieldManager, "name").ValueString(), fields.SharedManager)
	return engine.ApplyOptions{
		Method:   engine.Method{ServerSide: true, Manager: manager},
		Strict:   true,
		Ignore:   object.NewPatterns(m.computedFields()...),
		Computed: true,
		Force:    only[types.Bool](m.FieldManager, "force_conflicts").ValueBool(),
	}
}

func (frontEnd) Deletion(r lifecycle.Request, _ model) *engine.DeleteOptions {
	return &engine.DeleteOptions{UID: r.Record.LiveUID(), Wait: true}
}

// UnrecordedOrigin also recognises an import by hashicorp/kubernetes, which leaves manifest null.
func (frontEnd) UnrecordedOrigin(r lifecycle.Request, state model) track.State {
	if valueOf(r.Bodies, state.Manifest).Kind == tfvalue.Null {
		return track.Imported
	}
	return lifecycle.LostOrigin(r, state.LastChange)
}

func (frontEnd) Import(r lifecycle.Request, ref object.Ref) (packing.State, error) {
	handle := tfvalue.Text(r.Bodies.Handle(outline(ref)))
	return withBlocks(packing.State{"manifest": handle.State()}), nil
}

func (frontEnd) Storable(_ lifecycle.Request, m model) model {
	if m.LastChange.IsUnknown() {
		m.LastChange = types.StringNull()
	}
	return m
}

// Prepare waits for the kind, whose schema is needed both to coerce the manifest and to type object.
func (f frontEnd) Prepare(ctx context.Context, r lifecycle.Request, change lifecycle.Change[model]) (lifecycle.Write[model], error) {
	plan := change.Plan
	write := lifecycle.Write[model]{Plan: plan, MustBeNew: change.State == nil}
	if r.Record.StateOnly() {
		return write, nil
	}
	check, err := plan.readiness()
	if err != nil {
		return write, err
	}
	kind, err := awaitTyping(ctx, r.Backend, f.Ref(r, plan))
	if err != nil {
		return write, err
	}
	write.Ready = check
	write.NeedsStatus = only[types.Bool](plan.Wait, "ready").ValueBool()
	write.Prepare = func(desired object.Object) (object.Object, error) {
		return coerced(desired, kind.shape), kind.checkScope(desired)
	}
	write.Complete = func(live object.Object) model {
		return plan.completed(r, plan.withoutSensitive(r, live, objectOf(live, kind.shape)))
	}
	return write, nil
}

func awaitTyping(ctx context.Context, backend lifecycle.Backend, ref object.Ref) (typing, error) {
	eng, err := backend.Engine()
	if err != nil {
		return typing{}, err
	}
	if _, err := eng.Await(ctx, ref); err != nil {
		return typing{}, err
	}
	return typingOf(ctx, backend, ref)
}

// completed fills in the unknown parts of the planned object.
func (m model) completed(r lifecycle.Request, live tfvalue.Value) model {
	actual := withMarkers(live, m.manifest(r.Bodies))
	result := fulfilled(valueOf(r.Bodies, m.Object), actual)
	m.Object = handleOf(r.Bodies, result)
	if !sameContent(result, actual) {
		// The server changed more than was planned, and only a refresh may store that.
		r.Record.ForceNextRefresh()
	}
	return m
}

func (frontEnd) Judge(_ context.Context, r lifecycle.Request, state model) track.Judge {
	if state.unpacking(r.Bodies) {
		// The parts that object lacks must be read again.
		r.Record.ForceNextRefresh()
	}
	return track.Judge{}
}

// unpacking reports whether object holds markers that state_storage no longer wants.
func (m model) unpacking(bodies *packing.Exchange) bool {
	return bodies.Packed(valueOf(bodies, m.Object)) && !bodies.Packed(bodies.Stored(m.manifest(bodies)))
}

// Observe brings object up to date. After an import or a move, it also takes the live object as the manifest.
func (frontEnd) Observe(ctx context.Context, r lifecycle.Request, state model, seen track.Observation) (model, error) {
	r.Bodies.Fresh = r.Record.Adopted()
	state.LastChange = lifecycle.NoteOrigin(r, state.LastChange)
	unpacking := state.unpacking(r.Bodies)
	if seen.Live != nil && r.Record.WantsBody() {
		manifest, err := adopted(ctx, r, seen.Live)
		if err != nil {
			return state, err
		}
		r.Record.BodyTaken()
		state.Manifest = handleOf(r.Bodies, manifest)
		if r.Record.State() == track.Imported {
			// The plan of an import block prints all of object, and this read does not see the configuration's masks.
			r.Bodies.KeepAsWritten()
			return state, nil
		}
	}
	stub := r.Bodies.Stored(state.manifest(r.Bodies))
	stored := valueOf(r.Bodies, state.Object)
	prior := withMarkers(stored, stub)
	state.Object = handleOf(r.Bodies, prior)
	if seen.Live == nil {
		return state, nil
	}
	if unpacking {
		// Its markers say nothing of the types beneath them.
		stored = tfvalue.Value{}
	}
	liveShape, err := shapeAtRefresh(ctx, r.Backend, seen.Live.Ref(), stored)
	if err != nil {
		return state, err
	}
	// An object that says the same keeps its types, so that outputs do not change after a takeover.
	if current := withMarkers(state.withoutSensitive(r, seen.Live, objectOf(seen.Live, liveShape)), stub); !sameContent(prior, current) {
		state.Object = handleOf(r.Bodies, current)
	}
	return state, nil
}

// shapeAtRefresh takes the types of a custom resource from its stored object, which spares a request.
func shapeAtRefresh(ctx context.Context, backend lifecycle.Backend, ref object.Ref, stored tfvalue.Value) (shape, error) {
	if _, compiled := compiledTyping(ref); !compiled && stored.HasFields() {
		return valueShape{stored}, nil
	}
	kind, err := typingOf(ctx, backend, ref)
	return kind.shape, err
}
