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

// Ledger is what the resources of one run know of each other's work on one cluster.
// The zero Ledger is empty. It is safe for concurrent use.
type Ledger struct {
	// entries holds an *entry for each builtin.Key.
	entries sync.Map

	mu        sync.Mutex
	handovers []Handover
}

type entry struct {
	// turn is held by whoever writes to the object or deletes it.
	turn chan struct{}
	// wanted says that a resource has applied the object, or is about to.
	wanted atomic.Bool
	// written says that a resource has applied it, and created that one has found it missing and sent it.
	written, created atomic.Bool
	// deleted is the object as it was when this run deleted it.
	deleted atomic.Pointer[object.Object]
	// before holds its marks as they were before this run first wrote to it. They are nil if it did not exist.
	before atomic.Pointer[object.Object]
	// uninstall is the destroy of a bundle that has it.
	uninstall atomic.Pointer[uninstall]
	// left holds the holders whose claims this run has removed.
	left sync.Map
	// single says that a resource other than a bundle has applied it.
	single  atomic.Bool
	patches []patch.Record
}

func (l *Ledger) entry(ref object.Ref) *entry {
	stored, _ := l.entries.LoadOrStore(builtin.Key(ref), &entry{turn: make(chan struct{}, 1)})
	found, _ := stored.(*entry)
	return found
}

// Want keeps the rest of this run from deleting an object.
func (l *Ledger) Want(ref object.Ref) { l.entry(ref).wanted.Store(true) }

// Wanted reports whether a resource of this run has applied an object, or is about to.
func (l *Ledger) Wanted(ref object.Ref) bool { return l.entry(ref).wanted.Load() }

// Before returns an object's marks as this run found them, if it has written to the object.
// With them, the plan within an apply gets the same answer as the first one.
func (l *Ledger) Before(ref object.Ref) (marks object.Object, touched bool) {
	first := l.entry(ref).before.Load()
	if first == nil {
		return nil, false
	}
	return *first, true
}

// Written reports whether this run has applied an object, and so will not delete it.
func (l *Ledger) Written(ref object.Ref) bool { return l.entry(ref).written.Load() }

// Created reports whether this run has made an object.
func (l *Ledger) Created(ref object.Ref) bool { return l.entry(ref).created.Load() }

// Patches returns the records of the patches that this run has applied to an object. The caller must have the object's turn.
func (l *Ledger) Patches(ref object.Ref) *[]patch.Record { return &l.entry(ref).patches }

func (e *entry) noteDeleted(live object.Object) { e.deleted.Store(&live) }

// deleted returns what this run has deleted under a name, or nil. The name's scope need not be resolved.
func (l *Ledger) deleted(ref object.Ref) object.Object {
	if live := l.entry(ref).deleted.Load(); live != nil {
		return *live
	}
	live := l.entry(ref.Scoped(false)).deleted.Load()
	if live == nil || live.Ref().Namespace != "" {
		return nil
	}
	return *live
}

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

// Handover is what the delete half of a bundle's replacement leaves to the create half.
type Handover struct {
	// Objects have their scope resolved. Some may have left the body.
	Objects []object.Ref
	// Body stands for the names in the new body. It is empty if that was not known.
	Body object.Digest
	// Runs are the Jobs that count as done once they have expired.
	Runs []Run
}

// Run is a Job that was applied, with a salted digest of its document.
type Run struct {
	Ref    object.Ref
	UID    string
	Digest object.Digest
}

// HandOver notes a handover.
func (l *Ledger) HandOver(handover Handover) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.handovers = append(l.handovers, handover)
}

// Handovers returns all that this run has noted.
func (l *Ledger) Handovers() []Handover {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.handovers)
}
