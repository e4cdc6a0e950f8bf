package track

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/describe"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/engine"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/fields"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/notice"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/ready"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/wait"
)

// Write is one create or update.
type Write struct {
	New Body
	// Old is nil for a create.
	Old     *Body
	Options engine.ApplyOptions
	// Prepare, if set, turns a body into what is sent.
	Prepare func(object.Object) (object.Object, error)
	Ready   ready.Check
	// NeedsStatus says that Ready goes by the status, for which a new custom resource is then given time.
	NeedsStatus bool
}

// Apply writes the body and waits. If it returns an object, the write was made and belongs in
// state, even with an error.
func (r *Record) Apply(ctx context.Context, cluster Cluster, w Write) (object.Object, error) {
	eng, err := cluster.Engine()
	if err != nil {
		return nil, err
	}
	desired, err := w.New.Load()
	if errors.Is(err, object.ErrNoBody) {
		return nil, ErrStub(w.New.Ref.String())
	}
	if err != nil {
		return nil, err
	}
	applied, err := r.write(ctx, cluster, eng, w, desired)
	if applied.Live == nil {
		return nil, err
	}
	r.noteApplied(ctx, eng, w, desired, applied)
	r.notePlural(ctx, eng, applied.Live.Ref())
	live := applied.Live
	if waiter := wait.On(eng); err == nil && w.NeedsStatus && applied.Created && waiter.LacksStatus(ctx, live) {
		live, err = waiter.FirstStatus(ctx, live, time.Now().Add(wait.FirstStatusTime))
	}
	live, err = r.wait(ctx, eng, live, w.Ready, err)
	foundThere := w.Old == nil && !applied.Created
	if err != nil && foundThere {
		// Terraform would taint the resource, and next delete an object that was there before it.
		return nil, err
	}
	return live, err
}

// write sends the body. An update starts from what is known of the last apply.
func (r *Record) write(ctx context.Context, cluster Cluster, eng *engine.Engine, w Write, desired object.Object) (engine.Applied, error) {
	sent, err := through(w.Prepare, desired)
	if err != nil {
		return engine.Applied{}, err
	}
	if w.Old == nil {
		return eng.Apply(ctx, sent, w.Options)
	}
	same, err := r.sameObject(ctx, cluster, w.Old.Ref, w.New.Ref)
	if err != nil {
		return engine.Applied{}, err
	}
	if !same {
		return engine.Applied{}, &OtherObjectError{Held: w.Old.Ref, Configured: w.New.Ref}
	}
	old, err := w.Old.loadIfStored()
	if err != nil {
		return engine.Applied{}, err
	}
	w.Options.Past = r.past(eng, *w.Old, w.Options.Past.Method, old)
	return eng.Apply(ctx, sent, w.Options)
}

// wait leaves the record pending unless both the write and the wait succeed.
func (r *Record) wait(ctx context.Context, eng *engine.Engine, live object.Object, check ready.Check, writeErr error) (object.Object, error) {
	r.StartWait()
	if writeErr != nil {
		return live, writeErr
	}
	live, err := wait.On(eng).For(ctx, live, check)
	if err != nil {
		return live, err
	}
	r.FinishWait()
	return live, nil
}

// past describes the last apply, given its body as far as state holds it.
func (r *Record) past(eng *engine.Engine, b Body, method engine.Method, old object.Object) engine.Past {
	past := engine.Past{
		// An inherited state that was never refreshed has no UID. It is an update all the same.
		UID:     cmp.Or(r.stored.UID, r.stored.LiveUID, "unknown"),
		Method:  method,
		Body:    old,
		Held:    r.stored.Held,
		Adopted: r.Adopted() || r.State() == Unwritten && old == nil,
		Shown:   func(live object.Object) bool { return r.shown(eng, b, old, live) },
	}
	// With the last body, what has left it is known without the owners.
	if r.hasStock() || old == nil {
		past.Unwanted = r.unwanted
	}
	if r.Adopted() {
		past.Body = nil
	}
	return past
}

// noteApplied starts the record anew, from a write that was made and verified. What still differs is the server's doing.
func (r *Record) noteApplied(ctx context.Context, eng *engine.Engine, w Write, desired object.Object, applied engine.Applied) {
	live := applied.Live
	before := *r
	pair := w.New.pair(eng, desired, desired, live)
	changes := pair.Drift()
	stayed := fields.Accepted{}.With(live.UID(), applied.Stayed)
	isAccepted := func(change fields.Change) bool {
		if change.Kind != fields.Added || applied.Created || applied.Adopted || !before.hasStock() || !before.unwanted(change) {
			return true
		}
		// What somebody else has added since the plan is for the next one to show.
		cameWithWrite := change.Owner.Class == fields.Ours || change.MayBeDefault()
		return cameWithWrite && !applied.Unshown || stayed.Has(live.UID(), change)
	}
	var moved object.Patterns
	if w.Old != nil {
		moved = r.MovedBy(*w.Old, w.New)
	}
	lost := dropped(w.New.Ref, changes)
	r.stored = Stored{
		State:    Verified,
		UID:      live.UID(),
		Accepted: fields.Accepted{}.With(live.UID(), fields.Where(changes, isAccepted)),
		Held:     pair.Held(live.UID()),
		Dropped:  len(lost) > 0,
		Moved:    moved,
	}
	r.observe(live)
	r.noteClaims(w.New, live)
	r.stored.Rules = r.rulesDigest(eng, w.New)
	r.stored.Content = r.contentDigest(live)
	if w.New.Unstored {
		r.stored.Owned = r.ownedDigest(eng, w.New, live)
	}
	if len(r.differences(changes)) > 0 {
		r.stored.Content, r.stored.Owned = "", ""
		r.ForceNextRefresh()
	}

	warnOf(ctx, "Values were dropped from "+live.Ref().String(), lost,
		"Check their spelling, and that the cluster or the CRD has these fields. They are sent again once it does.")
	if w.Old != nil {
		WarnOfRewrites(ctx, live.Ref(), before.overruled(*w.Old, changes))
	}
}

// WarnOfRewrites names the planned values that came out otherwise.
func WarnOfRewrites(ctx context.Context, ref object.Ref, changes []fields.Change) {
	warnOf(ctx, "Values were changed in "+ref.String(), changes, "An admission webhook or the API server set other values. They are not reported as drift.")
}

// overruled returns the planned changes that came out otherwise. What the server has always made of a value is no news.
func (r *Record) overruled(last Body, changes []fields.Change) []fields.Change {
	changes = fields.Where(changes, func(change fields.Change) bool { return change.Old != nil && change.Kind == fields.Edited })
	if len(changes) == 0 {
		return nil
	}
	old, _ := last.Load() // Without it, only the record tells what is new.
	old = old.Sendable()
	return fields.Where(changes, func(change fields.Change) bool {
		was, _ := old.At(change.Path)
		edited := old != nil && !object.Equal(was, change.New)
		return edited || !r.stored.Has(r.stored.UID, change)
	})
}

func warnOf(ctx context.Context, summary string, changes []fields.Change, advice string) {
	if len(changes) > 0 {
		notice.Warn(ctx, summary, "The cluster does not hold these as configured: "+strings.Join(describe.Paths(changes), ", ")+". "+advice)
	}
}
