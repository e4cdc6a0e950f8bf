package lifecycle

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/cluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/engine"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/notice"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/track"
	"github.com/kubemux/terraform-provider-kubemux/internal/settings"
)

// single is the Handler of every type that manages one object.
type single[Model any] struct{ FrontEnd[Model] }

// open returns the request about a resource that is in state.
func (s single[Model]) open(call Call, state Model) Request {
	r := call.request()
	if origin := s.UnrecordedOrigin(r, state); origin != "" {
		r.Record.Adopt(origin)
	}
	return r
}

func (s single[Model]) result(r Request, m Model) Result[Model] {
	m = s.Storable(r, m)
	r.saveRecord()
	identity, _ := r.Record.Resolve(s.Ref(r, m))
	return Result[Model]{Model: m, Identity: &identity}
}

// optionsOf returns how a model is applied over a state, which is nil for a create.
func (s single[Model]) optionsOf(m Model, state *Model) engine.ApplyOptions {
	options := s.Options(m)
	options.Past.Method = options.Method
	if state != nil {
		options.Past.Method = s.Options(*state).Method
	}
	return options
}

// Plan has the front end describe the change, the record judge it, and the front end word the verdict.
func (s single[Model]) Plan(ctx context.Context, call Call, change Change[Model]) (Planned[Model], error) {
	if change.State == nil {
		m, err := s.planNew(ctx, Request{Call: call, Record: &track.Record{}}, change)
		return Planned[Model]{Model: m}, err
	}
	r := s.open(call, *change.State)
	defer r.saveRecord()
	draft, proposal, err := s.Propose(ctx, r, change)
	if err != nil {
		return Planned[Model]{}, err
	}
	change.Plan = draft
	proposal.Options = s.optionsOf(draft, change.State)
	verdict, err := r.Record.Plan(ctx, r, proposal)
	if err != nil {
		return Planned[Model]{}, err
	}
	err = s.intendChange(ctx, r, *change.State, draft, verdict.Action == track.Replace)
	if err != nil {
		return Planned[Model]{}, err
	}
	if verdict.Action == track.Update {
		s.dryRun(ctx, r, change)
	}
	m, err := s.PlanUpdate(ctx, r, change, verdict)
	planned := Planned[Model]{Model: m}
	if verdict.Action == track.Replace {
		planned.Replace = s.Declare().Replace
	}
	return planned, err
}

// planNew plans a create, which may be the second half of a replacement.
func (s single[Model]) planNew(ctx context.Context, r Request, change Change[Model]) (Model, error) {
	m, err := s.PlanCreate(ctx, r, change)
	if err != nil {
		return m, err
	}
	err = s.intendCreate(ctx, r, m)
	if err != nil {
		return m, err
	}
	change.Plan = m
	if s.Identified(r, m) && r.Shared.Planned().Frees(s.Ref(r, m)) {
		err = s.checkReplacement(ctx, r, change)
	}
	if err == nil {
		s.dryRun(ctx, r, change)
	}
	return m, err
}

// Apply stores the plan once its write is made, and the prior state if it is not.
func (s single[Model]) Apply(ctx context.Context, call Call, change Change[Model]) (*Result[Model], error) {
	r := Request{Call: call, Record: &track.Record{}}
	if change.State != nil {
		r = s.open(call, *change.State)
	}
	applied, err := s.write(ctx, r, change)
	stored := cmp.Or(applied, change.State)
	if stored == nil {
		return nil, err
	}
	return new(s.result(r, *stored)), err
}

// write returns nil if nothing was changed.
func (s single[Model]) write(ctx context.Context, r Request, change Change[Model]) (*Model, error) {
	prepared, err := s.Prepare(ctx, r, change)
	if err != nil {
		return nil, err
	}
	if r.Record.StateOnly() {
		r.Record.KeepObject()
		return &prepared.Plan, nil
	}
	write := track.Write{
		New:         s.Body(ctx, r, prepared.Plan),
		Options:     s.optionsOf(prepared.Plan, change.State),
		Prepare:     prepared.Prepare,
		Ready:       prepared.Ready,
		NeedsStatus: prepared.NeedsStatus,
	}
	write.New.Unstored = write.New.Confidential || write.New.Large && r.Shared.Storage() == settings.StorageHash
	write.Options.MustBeNew = prepared.MustBeNew
	if change.State != nil {
		write.Old = new(s.Body(ctx, r, *change.State))
	}
	live, err := applyWithRetries(ctx, r, write, prepared.Retries)
	if live == nil && change.State == nil {
		live = r.Record.PutBack(ctx, r, write.New.Ref)
	}
	if live == nil {
		return nil, err
	}
	return new(prepared.Complete(live)), err
}

// applyWithRetries repeats an apply whatever the cluster's reason for refusing it, as apply_retry_count asks.
func applyWithRetries(ctx context.Context, r Request, write track.Write, retries int64) (object.Object, error) {
	pause := cluster.Backoff{Next: 3 * time.Second, Max: 30 * time.Second}
	for ; ; retries-- {
		live, err := r.Record.Apply(ctx, r, write)
		_, fromCluster := errors.AsType[*cluster.ObjectError](err)
		if live != nil || !fromCluster || retries <= 0 {
			return live, err
		}
		if interrupted := pause.Wait(ctx); interrupted != nil {
			return nil, err
		}
		notice.Log(ctx, "INFO", "applying again after: %s", err)
	}
}

func (s single[Model]) Read(ctx context.Context, call Call, state Model) (Result[Model], error) {
	r := s.open(call, state)
	seen, err := refresh(ctx, r, s.Body(ctx, r, state), s.Judge(ctx, r, state))
	if err != nil {
		return Result[Model]{}, err
	}
	state, err = s.Observe(ctx, r, state, seen)
	if err != nil {
		return Result[Model]{}, err
	}
	result := s.result(r, state)
	result.Gone = seen.Gone
	return result, nil
}

// refresh goes on from what the shortcut has read, to spare a second request.
func refresh(ctx context.Context, r Request, body track.Body, judge track.Judge) (track.Observation, error) {
	if r.reading != nil {
		return r.Record.Observe(ctx, *r.reading, body, judge)
	}
	return r.Record.Refresh(ctx, r, body, judge)
}

func (s single[Model]) Delete(ctx context.Context, call Call, state Model) error {
	r := s.open(call, state)
	options := s.Deletion(r, state)
	if options == nil {
		return nil
	}
	eng, err := r.Engine()
	if err != nil {
		return err
	}
	options.TakenOver = r.Record.TakenOver()
	options.SharedWith = r.Record.SharedWith()
	return eng.Delete(ctx, s.Ref(r, state), *options)
}
