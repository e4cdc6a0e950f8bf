package engine

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/builtin"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/patch"
)

// Key identifies an object across API versions, and whether or not it names the default namespace.
// A kind that is not compiled in is taken to be namespaced.
func Key(ref object.Ref) string {
	kind, known := builtin.Lookup(ref.APIVersion, ref.Kind)
	ref = ref.Scoped(!known || kind.Namespaced)
	return ref.StoredKind() + "/" + ref.Namespace + "/" + ref.Name
}

// Ledger is what the resources of one run know of each other's work on one cluster.
// The zero Ledger is empty. It is safe for concurrent use.
type Ledger struct {
	// entries holds an *entry for each Key.
	entries sync.Map
	// bundles holds the ids of the bundles that this run creates.
	bundles sync.Map

	mu       sync.Mutex
	bequests []Bequest
	// killed holds the ids of bundles whose first apply never returned.
	killed []string
}

type entry struct {
	// turn is held by whoever writes to the object or deletes it.
	turn chan struct{}
	// wanted says that a resource has applied the object, or is about to.
	wanted atomic.Bool
	// single says that a resource other than a bundle has applied it.
	single atomic.Bool
	// patches are the records of the patches that this run has applied. They belong to whoever has the turn.
	patches []patch.Record
}

func (l *Ledger) entry(ref object.Ref) *entry {
	stored, _ := l.entries.LoadOrStore(Key(ref), &entry{turn: make(chan struct{}, 1)})
	found, _ := stored.(*entry)
	return found
}

// Want keeps the rest of this run from deleting an object.
func (l *Ledger) Want(ref object.Ref) { l.entry(ref).wanted.Store(true) }

// inTurn runs a step while no other in this run works on the object.
func (l *Ledger) inTurn(ctx context.Context, ref object.Ref, step func() error) error {
	turn := l.entry(ref).turn
	select {
	case turn <- struct{}{}:
		defer func() { <-turn }()
		return step()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// StartBundle notes that this run creates the bundle with an id.
func (l *Ledger) StartBundle(id string) { l.bundles.Store(id, true) }

// Killed notes the ids that an object says are creating, unless this run creates them, and returns all
// so far. The whole run shares them: two bundles may have one witness, which the first to finish clears.
func (l *Ledger) Killed(creating ...string) []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, id := range creating {
		_, started := l.bundles.Load(id)
		if !started && !slices.Contains(l.killed, id) {
			l.killed = append(l.killed, id)
		}
	}
	return slices.Clone(l.killed)
}

// Bequest is what the delete half of a failed bundle's replacement leaves to the create half.
type Bequest struct {
	// Objects have their scope resolved.
	Objects []object.Ref
	// Unsorted says that the new body was not known, so some of them may have left it.
	Unsorted bool
	// Runs are the Jobs that count as done once they have expired.
	Runs []Run
}

// Run is a Job that was applied, with the digest of its document.
type Run struct {
	Ref    object.Ref
	UID    string
	Digest object.Digest
}

// Bequeath notes a bequest.
func (l *Ledger) Bequeath(bequest Bequest) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.bequests = append(l.bequests, bequest)
}

// Bequests returns all that this run has noted.
func (l *Ledger) Bequests() []Bequest {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.bequests)
}
