// Package visit carries two things along one operation on a resource, through its context: how the
// cluster relates to the resource's state, and whether the objects that were read are those of that state.
package visit

import (
	"cmp"
	"context"
	"sync"
	"time"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// Place says how the cluster relates to a resource's state.
type Place int

// The places.
const (
	// Same is the cluster that the state belongs to, as far as anything shows.
	Same Place = iota
	// Unknown is a cluster that only the apply will know.
	Unknown
	// Empty is another cluster, which has none of the resource's objects.
	Empty
	// Occupied is another cluster, with objects of those names that the resource may take over.
	Occupied
	// GivenUp is a cluster that does not answer, and whose resources the user wants forgotten.
	GivenUp
)

// Elsewhere reports whether the cluster is known to be another than the state's.
func (p Place) Elsewhere() bool { return p == Empty || p == Occupied }

// Namesake is an object that has the name of one in state, and is not known to be that one.
type Namesake struct {
	Ref     object.Ref
	Created time.Time
}

// Findings are what the reads of one operation have found.
type Findings struct {
	// Recognized says that some object has the UID that state knows, which only one cluster can have.
	Recognized bool
	// Changed says that some object is missing, or has another UID.
	Changed   bool
	Namesakes []Namesake
	// Patched is the UID of the object that a resource patches without keeping a record of it.
	Patched string
}

// None reports whether no object was looked for, as by a resource that has none.
func (f Findings) None() bool { return !f.Recognized && !f.Changed && len(f.Namesakes) == 0 }

// Visit is one operation. It is safe for concurrent use.
type Visit struct {
	place Place
	mu    sync.Mutex
	found Findings
}

type visitKey struct{}

// Open starts an operation, given what the last one has left in Findings.Patched.
func Open(ctx context.Context, place Place, patched string) (context.Context, *Visit) {
	v := &Visit{place: place, found: Findings{Patched: patched}}
	return context.WithValue(ctx, visitKey{}, v), v
}

func of(ctx context.Context) *Visit {
	if v, ok := ctx.Value(visitKey{}).(*Visit); ok {
		return v
	}
	return &Visit{}
}

// PlaceOf returns the place of the operation under way.
func PlaceOf(ctx context.Context) Place { return of(ctx).place }

// Saw notes what a refresh found under a name, which is nil if nothing. The UID is that in state, or "".
func Saw(ctx context.Context, uid string, live object.Object) {
	v := of(ctx)
	v.mu.Lock()
	defer v.mu.Unlock()
	uid = cmp.Or(uid, v.found.Patched)
	switch {
	case live == nil:
		v.found.Changed = true
	case live.UID() == uid:
		v.found.Recognized = true
	default:
		v.found.Changed = v.found.Changed || uid != ""
		// An object without a time counts as old.
		created, _ := time.Parse(time.RFC3339, live.String("metadata", "creationTimestamp"))
		v.found.Namesakes = append(v.found.Namesakes, Namesake{Ref: live.Ref(), Created: created})
	}
}

// Patches notes the object that the operation patches.
func Patches(ctx context.Context, live object.Object) {
	v := of(ctx)
	v.mu.Lock()
	defer v.mu.Unlock()
	v.found.Patched = live.UID()
}

// Findings returns what has been noted so far.
func (v *Visit) Findings() Findings {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.found
}
