package track

import (
	"cmp"
	"context"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/drift"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/engine"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/notice"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/visit"
)

// Judge lets a resource type take part in finding drift.
type Judge struct {
	// Untouched, if set, reports whether an inherited object is as its last provider left it.
	Untouched func(desired, live object.Object) bool
	// AskServer finds drift by a dry run, where one can be made.
	AskServer bool
}

// Observation is the result of a refresh.
type Observation struct {
	Gone bool
	// Live is nil if the object is as the last refresh saw it, or could not be looked at.
	Live object.Object
	// Inherited says that another provider, or nobody, had applied the object.
	Inherited bool
	Drift     []drift.Change
}

// Reading is what the cluster said of an object.
type Reading struct {
	// live is nil for an object that is gone. For an unchanged one it may hold only metadata.
	live      object.Object
	unchanged bool
	err       error
	engine    *engine.Engine
}

// Unchanged reports whether the object is as the last refresh saw it.
func (r Reading) Unchanged() bool { return r.err == nil && r.live != nil && r.unchanged }

// Refresh looks at the object and notes its drift. While the cluster is unknown it observes nothing.
func (r *Record) Refresh(ctx context.Context, cluster Cluster, b Body, judge Judge) (Observation, error) {
	if !cluster.Known() {
		return Observation{}, nil
	}
	eng, err := cluster.Engine()
	if err != nil {
		return Observation{}, err
	}
	return r.Observe(ctx, r.Read(ctx, eng, b), b, judge)
}

// UpToDate reports whether the recorded drift holds for as long as the object does not change.
func (r *Record) UpToDate(b Body) bool {
	sameRules := r.stored.Seen != "" && r.stored.Rules == r.rulesDigest(b)
	// Each refresh warns of an object that is being deleted.
	return sameRules && !r.stored.WantsBody && !r.inDoubt(b.Ref) && !r.stored.Terminating
}

// Read is the first half of Refresh. It asks the cluster, and leaves the record as it is.
func (r *Record) Read(ctx context.Context, eng *engine.Engine, b Body) Reading {
	reading := r.fetch(ctx, eng, b)
	reading.engine = eng
	if reading.live != nil {
		eng.MarkRefreshed(reading.live.UID())
	}
	// An expired Job is missing in the right cluster too.
	expectedAbsence := r.stored.Expired && reading.live == nil
	if reading.err == nil && !expectedAbsence {
		visit.Saw(ctx, cmp.Or(r.stored.LiveUID, r.stored.UID), reading.live)
	}
	return reading
}

// fetch downloads a large object only if its metadata shows that it has changed.
func (r *Record) fetch(ctx context.Context, eng *engine.Engine, b Body) Reading {
	upToDate := r.UpToDate(b)
	if b.Large && upToDate && !isCustom(b.Ref) {
		metadata, err := eng.Metadata(ctx, b.Ref)
		if err != nil || metadata == nil || r.hasSeen(metadata) {
			return Reading{live: metadata, unchanged: true, err: err}
		}
	}
	live, err := r.fetchWhole(ctx, eng, b)
	return Reading{live: live, unchanged: upToDate && r.readsTheSame(live), err: err}
}

// readsTheSame looks beyond the resourceVersion of a custom resource, since a change of its CRD alters what it reads as.
func (r *Record) readsTheSame(live object.Object) bool {
	if !r.hasSeen(live) {
		return false
	}
	return !isCustom(live.Ref()) || r.stored.Content == r.contentDigest(live)
}

func (r *Record) hasSeen(live object.Object) bool {
	return live.UID() == r.stored.LiveUID && live.ResourceVersion() == r.stored.Seen
}

// Observe is the second half of Refresh. It makes a request only to judge a doubtful difference.
func (r *Record) Observe(ctx context.Context, reading Reading, b Body, judge Judge) (Observation, error) {
	live := reading.live
	switch {
	case reading.err != nil:
		return Observation{}, reading.err
	case live == nil:
		return Observation{Gone: true}, nil
	}
	r.noteClaims(b, live)
	if reading.unchanged {
		return Observation{}, nil
	}
	seen := Observation{Live: live, Inherited: r.stored.UID == ""}
	r.observe(live)
	engine.WarnIfDoomed(ctx, live)
	if r.Adopted() {
		return seen, nil
	}
	desired, err := b.loadIfStored()
	if err != nil {
		return Observation{}, err
	}
	if desired == nil {
		r.noteDrift(b, nil)
		hasDoubts := r.inDoubt(b.Ref) && len(r.stored.Rewrites) > 0
		r.stored.Unchecked = hasDoubts || r.stored.Content != r.contentDigest(live)
		return seen, nil
	}
	seen.Drift = r.compare(ctx, reading.engine, b, desired, live, judge)
	return seen, nil
}

func (r *Record) compare(ctx context.Context, eng *engine.Engine, b Body, desired, live object.Object, judge Judge) []drift.Change {
	found := r.drifts(ctx, eng, b, desired, live, judge)
	changes := found
	if judge.AskServer {
		changes = r.askServer(ctx, eng, b, desired, live, found)
	}
	changes = b.hideMoved(changes, desired)
	r.noteDrift(b, changes)
	r.stored.Content = ""
	if len(changes) == 0 {
		r.stored.Content = r.contentDigest(live)
	}
	if len(found) > 0 {
		r.stored.Shown = drift.Digest(r.stored.UID, found)
	}
	return changes
}

// askServer returns what a repair would change, or what comparison found if the server does not say.
func (r *Record) askServer(ctx context.Context, eng *engine.Engine, b Body, desired, live object.Object, found []drift.Change) []drift.Change {
	preview, err := r.preview(ctx, eng, b, desired, live)
	if err != nil {
		notice.Log(ctx, "WARN", "comparing without the server: %s", err)
		return found
	}
	return drift.Compare(preview.Content(), live, b.Ignore)
}

func (r *Record) noteDrift(b Body, changes []drift.Change) {
	r.stored.Rules = r.rulesDigest(b)
	r.stored.Unchecked = false
	r.stored.Drift = b.describe(changes)
	r.stored.DriftMask = ""
	if len(r.stored.Drift) > 0 {
		r.stored.DriftMask = b.Mask.Digest()
	}
	r.stored.Drifted = nil
	r.stored.Shown = ""
	for _, change := range changes[:min(len(changes), drift.MaxLines)] {
		r.stored.Drifted = append(r.stored.Drifted, change.Path.String())
	}
}
