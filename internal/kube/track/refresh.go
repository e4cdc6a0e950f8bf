package track

import (
	"cmp"
	"context"
	"slices"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/describe"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/engine"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/fields"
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
	// Drift has been through the body's mask.
	Drift []fields.Change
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
func (r *Record) UpToDate(eng *engine.Engine, b Body) bool {
	sameRules := r.stored.Seen != "" && r.stored.Rules == r.rulesDigest(eng, b)
	// Each refresh warns of an object that is being deleted.
	return sameRules && !r.stored.WantsBody && !r.inDoubt() && !r.stored.Terminating
}

// inDoubt reports whether a dry run may yet change the verdict on the same object.
func (r *Record) inDoubt() bool { return r.stored.Dropped || r.State() == Unverified }

// Read is the first half of Refresh. It asks the cluster, and leaves the record as it is.
func (r *Record) Read(ctx context.Context, eng *engine.Engine, b Body) Reading {
	reading := r.fetch(ctx, eng, b)
	reading.engine = eng
	if reading.live != nil {
		eng.MarkRefreshed(reading.live.UID())
	}
	// An expired Job is missing in the right cluster too.
	expectedAbsence := r.Expired() && reading.live == nil
	if reading.err == nil && !expectedAbsence {
		visit.Saw(ctx, cmp.Or(r.stored.LiveUID, r.stored.UID), reading.live)
	}
	return reading
}

// fetch downloads a large object only if its metadata shows that it has changed.
func (r *Record) fetch(ctx context.Context, eng *engine.Engine, b Body) Reading {
	upToDate := r.UpToDate(eng, b)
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
	engine.WarnIfTerminating(ctx, live)
	if r.Adopted() {
		return seen, nil
	}
	desired, err := b.loadIfStored()
	if err != nil {
		return Observation{}, err
	}
	r.stored.Rules = r.rulesDigest(reading.engine, b)
	if desired == nil {
		r.noteDrift(b, nil)
		isAsLeft := r.stored.Content == r.contentDigest(live) || r.stored.Owned != "" && r.stored.Owned == r.ownedDigest(reading.engine, b, live)
		r.stored.Unchecked = r.inDoubt() || !isAsLeft
		return seen, nil
	}
	seen.Drift = r.compare(ctx, reading.engine, r.masking(b), desired, live, judge)
	return seen, nil
}

func (r *Record) compare(ctx context.Context, eng *engine.Engine, b Body, desired, live object.Object, judge Judge) []fields.Change {
	found := r.drifts(ctx, eng, b, desired, live, judge)
	// The first comparison gives the record its salt.
	r.stored.Rules = r.rulesDigest(eng, b)
	changes, repaired := found, desired.Sendable()
	if judge.AskServer {
		preview, err := r.preview(ctx, eng, b, desired, live)
		if err != nil {
			notice.Log(ctx, "WARN", "comparing without the server: %s", err)
		} else {
			repaired = preview.Content()
			changes = fields.Where(fields.Diff(live.Content(), repaired), func(change fields.Change) bool { return !b.Ignore.Cover(change.Path) })
		}
	}
	changes = b.Mask.Show(changes, live, repaired)
	r.noteDrift(b, changes)
	r.stored.Content = ""
	if len(changes) == 0 {
		r.stored.Content = r.contentDigest(live)
	}
	if len(found) > 0 {
		r.stored.Shown = r.digestOf(found)
	}
	return changes
}

func (r *Record) noteDrift(b Body, changes []fields.Change) {
	r.stored.Unchecked = false
	r.stored.Drift = describe.Lines(changes)
	r.stored.Drifted = describe.Paths(describe.Listed(changes))
	r.stored.SecurityDrift = slices.ContainsFunc(changes, func(change fields.Change) bool { return change.Security })
	r.stored.DriftMask = ""
	r.stored.Shown = ""
	if len(changes) > 0 {
		r.stored.DriftMask = b.Mask.Digest()
	}
}

// recordedDrift returns the lines that the last refresh wrote. A refresh does not see the
// configuration, so they may show what is masked since. Then only their paths are given.
func (r *Record) recordedDrift(b Body) []string {
	if !b.Confidential && r.stored.DriftMask == b.Mask.Digest() {
		return r.stored.Drift
	}
	var lines []string
	for _, path := range r.stored.Drifted {
		lines = append(lines, path+": changed")
	}
	if len(lines) >= describe.MaxLines {
		lines = append(lines, "and perhaps more paths")
	}
	return lines
}
