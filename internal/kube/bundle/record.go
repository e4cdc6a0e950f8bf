package bundle

import (
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/builtin"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/engine"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/ready"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/track"
)

// Stored is a bundle's record as private state holds it. It is part of the state format, as track.Stored is.
type Stored struct {
	Members map[string]StoredMember `json:"members,omitempty"`
	// Incomplete says that an object of the body was found gone.
	Incomplete bool `json:"incomplete,omitempty"`
	// Waves holds the sync wave of each member that names one, for its deletion.
	Waves map[string]int `json:"waves,omitempty"`
	// Released stands for the documents whose hooks last ran to their end.
	Released string `json:"released,omitempty"`
	// Gone holds the import ids of those objects.
	Gone []string `json:"gone,omitempty"`
	// Uninstalled says that the bundle has come to another cluster, where no apply has succeeded yet.
	Uninstalled bool `json:"uninstalled,omitempty"`
	// Due is set by a plan: the keys of the objects to write.
	Due []string `json:"due,omitempty"`
	// Occasion is set by a plan: which hooks run.
	Occasion occasion `json:"occasion,omitempty"`
	// Creating is set by the plan of a create. A delete that finds it is half of a replacement.
	Creating bool `json:"creating,omitempty"`
}

// StoredMember is one applied object, as private state holds it.
type StoredMember struct {
	track.Stored
	Ruled
	ID     string        `json:"id"`
	Digest object.Digest `json:"digest,omitempty"`
	Large  bool          `json:"large,omitempty"`
	// Expires marks a Job with a time to live. Once it is gone, only an edit makes it again.
	Expires bool          `json:"expires,omitempty"`
	Method  engine.Method `json:"method,omitzero"`
	// Failed marks a Job that was seen to fail. It is not done when it is gone.
	Failed bool `json:"failed,omitempty"`
	// Restart is set by a plan that restarts the workload.
	Restart RestartTime `json:"restart,omitempty"`
}

// Inventory maps the import id of each applied object to its UID. It is kept apart from the record:
// the delete half of a replacement gets the record of the create half, and must still know what to delete.
type Inventory map[string]string

// member is one applied object.
type member struct {
	record  *track.Record
	ref     object.Ref
	digest  object.Digest
	large   bool
	expires bool
	method  engine.Method
	ruled   Ruled
	failed  bool
	restart RestartTime
	// unrecorded marks a member that is known only from the inventory, since private state was lost.
	unrecorded bool
	// listedDigest is the entry in FinishedJobs that the member was opened with.
	listedDigest object.Digest
	// inherited marks a Job that is known only from an earlier attempt at the first apply.
	inherited bool
	// check is what this apply awaits the object for. It may be nil.
	check ready.Check
}

// Record is what is remembered of a bundle.
type Record struct {
	members     map[string]*member
	incomplete  bool
	gone        []string
	due         []string
	waves       map[string]int
	released    string
	creating    bool
	uninstalled bool
	occasion    occasion
}

// Open returns a record with a member for each object of the inventory, and for no other.
func Open(stored Stored, inventory Inventory, jobs FinishedJobs) *Record {
	r := &Record{
		members:     make(map[string]*member, len(inventory)),
		incomplete:  stored.Incomplete,
		gone:        stored.Gone,
		due:         stored.Due,
		waves:       stored.Waves,
		released:    stored.Released,
		creating:    stored.Creating,
		uninstalled: stored.Uninstalled,
		occasion:    stored.Occasion,
	}
	// A member goes by its id. The key that it was stored under may name a twin of its group.
	members := make(map[string]StoredMember, len(stored.Members))
	for _, each := range stored.Members {
		members[builtin.Key(refOf(each.ID))] = each
	}
	for id, uid := range inventory {
		key := builtin.Key(refOf(id))
		known, found := members[key]
		if !found {
			known = StoredMember{ID: id, Stored: track.Stored{UID: uid}, Expires: jobs[id] != ""}
		}
		r.members[key] = known.open()
		r.members[key].unrecorded = !found
		r.members[key].listedDigest = jobs[id]
	}
	return r
}

func refOf(id string) object.Ref {
	ref, _ := object.ParseID(id) // It was written by Ref.ID.
	return ref
}

func (s StoredMember) open() *member {
	return &member{record: track.Open(s.Stored), ref: refOf(s.ID), digest: s.Digest, large: s.Large, expires: s.Expires, failed: s.Failed, method: s.Method, ruled: s.Ruled, restart: s.Restart}
}

// Stored returns the record as private state should hold it.
func (r *Record) Stored() Stored {
	members := make(map[string]StoredMember, len(r.members))
	for _, m := range r.members {
		members[builtin.Key(m.ref)] = StoredMember{Stored: m.record.Stored(), Ruled: m.ruled, ID: m.ref.ID(), Digest: m.digest, Large: m.large, Expires: m.expires, Failed: m.failed, Method: m.method, Restart: m.restart}
	}
	return Stored{
		Members:     members,
		Incomplete:  r.incomplete,
		Gone:        r.stillGone(),
		Due:         r.due,
		Waves:       r.waves,
		Released:    r.released,
		Creating:    r.creating,
		Uninstalled: r.uninstalled,
		Occasion:    r.occasion,
	}
}

// Holds reports whether an object is a member.
func (r *Record) Holds(ref object.Ref) bool { return r.members[builtin.Key(ref)] != nil }

// HasDrifted reports whether the last refresh has found a member changed, or could not tell.
func (r *Record) HasDrifted(ref object.Ref) bool {
	m := r.members[builtin.Key(ref)]
	return m != nil && (len(m.record.Drifted()) > 0 || m.record.Unchecked())
}

// Inventory lists the applied objects.
func (r *Record) Inventory() Inventory {
	inventory := make(Inventory, len(r.members))
	for _, m := range r.members {
		inventory[m.ref.ID()] = m.record.UID()
	}
	return inventory
}

// startOver forgets what was applied to another cluster.
func (r *Record) startOver() {
	gone := r.stillGone()
	for _, m := range r.members {
		gone = append(gone, m.ref.ID())
	}
	*r = Record{members: map[string]*member{}, gone: gone, incomplete: true, uninstalled: true}
}

// StartPlan forgets the last plan, and notes whether this one creates the bundle.
func (r *Record) StartPlan(creating bool) {
	r.due = nil
	for _, m := range r.members {
		m.restart = ""
	}
	r.creating = creating
	r.occasion = repair
}

// DropPlan forgets what the last plan noted for its apply.
func (r *Record) DropPlan() { r.StartPlan(false) }

// AtRest reports whether only a change of the configuration could call for an apply.
func (r *Record) AtRest() bool {
	for _, m := range r.members {
		if !m.record.AtRest() || m.record.Recreated() || m.digest == "" {
			return false
		}
	}
	// A bundle always has an object. Without a member, all were gone, and private state has since been lost.
	return len(r.members) > 0 && !r.incomplete && !r.isInterrupted()
}

// Incomplete reports whether an object was found gone, and no apply has dealt with that.
func (r *Record) Incomplete() bool { return r.incomplete }

func (r *Record) refs() map[string]object.Ref {
	refs := make(map[string]object.Ref, len(r.members))
	for key, m := range r.members {
		refs[key] = m.ref
	}
	return refs
}

// leaving returns the members that the documents no longer hold.
func (r *Record) leaving(all Documents) map[string]object.Ref {
	refs := r.refs()
	for key := range all {
		delete(refs, key)
	}
	return refs
}
