package track

import (
	"cmp"
	"context"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/cluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/engine"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/fields"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/notice"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// This file decides which differences are no drift, where no write of ours has shown it.

// drifts returns the drift of an object, having judged what the record leaves in doubt.
func (r *Record) drifts(ctx context.Context, eng *engine.Engine, b Body, desired, live object.Object, judge Judge) []fields.Change {
	all := b.pair(eng, desired, desired, live).Drift()
	if !r.hasStock() {
		r.takeStock(eng, b, desired, live, all, judge)
	}
	r.reconsider(ctx, eng, b, desired, live, all)
	return r.differences(all)
}

// hasStock reports whether the record knows which additions the object came with.
func (r *Record) hasStock() bool { return r.State() == Unverified || r.State() == Verified }

// takeStock accepts what an object has at the first comparison: a switch or an upgrade must restart no pod.
func (r *Record) takeStock(eng *engine.Engine, b Body, desired, live object.Object, all []fields.Change, judge Judge) {
	found := stock{state: r.State()}
	if found.state == Earlier {
		found.untouched = r.stored.Content == r.contentDigest(live)
	} else {
		r.stored.UID = cmp.Or(r.stored.UID, live.UID())
		found.untouched = len(all) > 0 && judge.Untouched != nil && judge.Untouched(desired, live)
	}
	if recorded := engine.RecordedBody(live, b.Method); recorded != nil && found.state == Foreign {
		// What a client-side apply has recorded beyond the body comes from an update that was killed. It is no addition then.
		all = b.pair(eng, recorded, desired, live).Drift()
	}
	_, applied := b.pair(eng, nil, desired, live).CountApplied()
	found.appliedBody = applied > 0 || b.Method.Manager != fields.SharedManager
	r.stored.Accepted = r.stored.With(r.stored.UID, fields.Where(all, found.accepts))
	r.stored.Dropped = len(dropped(b.Ref, all)) > 0
	r.stored.State = Unverified
}

// stock is what is known at the first comparison.
type stock struct {
	state State
	// untouched says that the object is as the last provider or release left it, which saw what the server made of its write.
	untouched bool
	// appliedBody says that our manager's last server-side apply was this resource's, and not that of another provider's kubernetes_labels.
	appliedBody bool
}

func (s stock) accepts(change fields.Change) bool {
	switch {
	case !change.IsAddition():
		return s.untouched && change.New != nil
	case change.Kind == fields.Tolerated, s.state == Unwritten:
		return true
	case change.InBodyList() && change.InAtomic():
		// Every provider compares the length of a list.
		return s.untouched
	case s.state == Earlier:
		wasDrift := change.InBodyList() && (change.Owner.Class == fields.Person || change.Owner.Class == fields.Predecessor && !s.untouched)
		return !wasDrift && (s.untouched || !change.InAtomic())
	}
	// Terraform drops private state when a provider dies, so the last apply may be of a body that state never got.
	return !change.MayBeDefault() && (change.InAtomic() || !change.WasApplied() || !s.appliedBody)
}

// reconsider judges the doubtful differences by a dry run: those that a repair would leave are the server's doing.
// It makes no request if there are none.
func (r *Record) reconsider(ctx context.Context, eng *engine.Engine, b Body, desired, live object.Object, all []fields.Change) {
	salt := r.stored.UID
	unverified := r.State() == Unverified
	doubts := fields.Where(r.differences(all), func(change fields.Change) bool {
		return change.MayBeDefault() || unverified && change.Kind == fields.Edited
	})
	if r.stored.Dropped {
		doubts = append(doubts, dropped(b.Ref, all)...)
	}
	if len(doubts) == 0 {
		r.stored.State = Verified
		r.stored.Dropped = false
		return
	}
	preview, err := r.preview(ctx, eng, b, desired, live)
	if err != nil {
		notice.Log(ctx, "INFO", "%s: cannot ask what an apply would change: %s", b.Ref, err)
		if unverified {
			// They would have been accepted with the write that brought them.
			r.stored.Accepted = r.stored.With(salt, fields.Where(doubts, fields.Change.MayBeDefault))
		}
		// A refusal of the body would only be repeated. Any other fault may pass.
		if cluster.StatusOf(err).Code != 0 && !cluster.IsTransient(err) && !cluster.IsForbidden(err) {
			r.stored.State = Verified
		}
		return
	}
	left := fields.Accepted{}.With(salt, b.pair(eng, desired, desired, preview).Drift())
	lasting := fields.Where(doubts, func(change fields.Change) bool { return left.Has(salt, change) })
	r.stored.Accepted = r.stored.Without(salt, doubts).With(salt, lasting)
	r.stored.Dropped = len(dropped(b.Ref, lasting)) > 0
	r.stored.State = Verified
}

// preview returns what a repair would make of the object.
func (r *Record) preview(ctx context.Context, eng *engine.Engine, b Body, desired, live object.Object) (object.Object, error) {
	past := r.past(eng, b, b.Method, desired)
	past.Shown = func(object.Object) bool { return true }
	return eng.Preview(ctx, desired, live, engine.ApplyOptions{Method: b.Method, Past: past, Ignore: b.Ignore, Computed: b.Computed, Unclaimed: true})
}
