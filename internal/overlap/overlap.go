// Package overlap finds where one plan deletes an object that another resource creates or holds.
// If the object holds data the plan fails, and otherwise it warns. Terraform plans each resource alone,
// so only whichever comes second can tell, and it cannot amend the first.
// The package also counts what goes with a deleted Namespace or CRD.
package overlap

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/engine"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/notice"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// use is one resource's role for one object.
type use struct {
	Resource
	role Role
	ref  object.Ref
}

// leaves reports whether the resource may take its claim off the object.
func (u use) leaves() bool { return u.role <= Replaces }

// mayDelete reports whether the resource deletes the object unless a claim stays on it.
func (u use) mayDelete() bool { return u.leaves() && u.role != Forgets }

// deletes reports whether the plan shows a delete.
func (u use) deletes() bool { return u.role == Deletes || u.role == DeletesIfEmpty }

// drops reports whether the resource gives the object up for good, and deletes it unless it stays for another.
func (u use) drops() bool { return u.deletes() || u.role == Shares }

func (u use) saysTheSame(other use) bool {
	return u.ref == other.ref && u.Type == other.Type && u.Bundle == other.Bundle
}

// Registry holds the intents of one plan. Its zero value is empty.
type Registry struct {
	// Allowed names the objects that may be deleted all the same.
	Allowed Allowed
	// Journal may be nil.
	Journal *Journal

	mu sync.Mutex
	// byName holds all uses but those of MayCreate.
	byName map[key][]use
	// containers holds the Namespaces and CRDs that are left, and contents the wanted objects that may hold data. Both go by place.
	containers, contents map[string][]use
	// unnamed holds the uses of MayCreate that differ, and dropped those that give up an object which may hold data.
	unnamed, dropped []use
	// reported holds the objects that a message has named.
	reported map[object.Ref]bool
	// renames and losses count the warnings of each topic.
	renames, losses int
}

// Connect returns the engine. A request is made only when two intents meet, or a container is deleted.
type Connect func() (*engine.Engine, error)

// Note records an intent. It fails if, together with earlier ones, it would lose data.
func (r *Registry) Note(ctx context.Context, connect Connect, intent Intent) error {
	err := r.checkTriggered(ctx, intent)
	if err != nil {
		return err
	}
	err = r.report(ctx, examine(ctx, connect, r.add(ctx, connect, intent)))
	if err != nil {
		return err
	}
	warnOfContents(ctx, connect, slices.Concat(intent.Objects[Deletes], intent.Objects[DeletesIfEmpty], intent.Objects[Replaces]))
	return nil
}

// Frees reports whether the plan so far replaces the object under a name.
func (r *Registry) Frees(ref object.Ref) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.ContainsFunc(r.byName[keyOf(ref)], func(u use) bool { return u.role == Replaces && isSame(u.ref, ref) })
}

// key leaves out the namespace, since the plan of a create does not know whether a custom kind has one.
type key struct{ kind, name string }

func keyOf(ref object.Ref) key { return key{ref.StoredKind(), ref.Name} }

// placesOf returns the namespace and the API group of an object, in the form of placeOf.
func placesOf(ref object.Ref) []string {
	return []string{"namespace " + ref.Scoped(true).Namespace, "group " + ref.Group()}
}

// placeOf says where the contents of a Namespace or a CRD are.
func placeOf(container object.Ref) string {
	if container.IsNamespace() {
		return "namespace " + container.Name
	}
	return "group " + container.DefinedGroup()
}

// add records an intent, and returns where it meets those so far.
func (r *Registry) add(ctx context.Context, connect Connect, intent Intent) []meeting {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, other := range r.exchange(ctx, connect, intent) {
		// Its own provider has reported where it meets the intents before it.
		r.record(other)
	}
	return r.record(intent)
}

// exchange returns the other provider's new intents for the same cluster.
func (r *Registry) exchange(ctx context.Context, connect Connect, intent Intent) []Intent {
	if r.Journal == nil {
		return nil
	}
	address := unknownCluster
	if eng, err := connect(); err == nil {
		address = eng.Cluster().Address().ID()
	}
	others, err := r.Journal.exchange(address, intent)
	if err != nil {
		// Terraform needs no writable folder for a plan, so neither may we.
		notice.Log(ctx, "WARN", "this plan cannot be checked against that of the other provider: %s", err)
	}
	return others
}

func (r *Registry) record(intent Intent) []meeting {
	if r.byName == nil {
		r.byName = map[key][]use{}
		r.containers = map[string][]use{}
		r.contents = map[string][]use{}
		r.reported = map[object.Ref]bool{}
	}
	var meetings []meeting
	for _, role := range slices.Sorted(maps.Keys(intent.Objects)) {
		for _, ref := range intent.Objects[role] {
			u := use{Resource: intent.Resource, role: role, ref: ref}
			if role != MayCreate {
				u.ref = resolved(ref)
			}
			if role == MayCreate && slices.ContainsFunc(r.unnamed, u.saysTheSame) {
				continue
			}
			r.index(u)
			meetings = append(meetings, r.meetingsOf(u)...)
		}
	}
	return meetings
}

func (r *Registry) index(u use) {
	if u.role == MayCreate {
		r.unnamed = append(r.unnamed, u)
		return
	}
	r.byName[keyOf(u.ref)] = append(r.byName[keyOf(u.ref)], u)
	if !engine.MayHoldData(u.ref) {
		return
	}
	if u.drops() {
		r.dropped = append(r.dropped, u)
	}
	if u.leaves() && u.ref.IsContainer() {
		r.containers[placeOf(u.ref)] = append(r.containers[placeOf(u.ref)], u)
	}
	if !u.leaves() {
		for _, place := range placesOf(u.ref) {
			r.contents[place] = append(r.contents[place], u)
		}
	}
}

// meetingsOf returns the meetings that a use has a part in.
func (r *Registry) meetingsOf(u use) []meeting {
	var meetings []meeting
	pair := func(leavers, wanters []use) {
		for _, leaver := range leavers {
			for _, wanter := range wanters {
				if threatens(leaver, wanter) {
					meetings = append(meetings, meeting{leaver: leaver, wanter: wanter, leaving: r.leaving(leaver.ref)})
				}
			}
		}
	}
	switch {
	case u.role == MayCreate:
		pair(r.dropped, []use{u})
	case u.leaves():
		// Without this resource's claim, another's delete may now go through.
		leavers := r.leaving(u.ref)
		pair(leavers, r.byName[keyOf(u.ref)])
		if u.ref.IsContainer() {
			pair(leavers, r.contents[placeOf(u.ref)])
		}
		pair(leavers, r.unnamed)
	default:
		pair(r.byName[keyOf(u.ref)], []use{u})
		for _, place := range placesOf(u.ref) {
			pair(r.containers[place], []use{u})
		}
	}
	return meetings
}

// leaving returns all that let go of an object.
func (r *Registry) leaving(ref object.Ref) []use {
	return slices.DeleteFunc(slices.Clone(r.byName[keyOf(ref)]), func(u use) bool { return !u.leaves() || !isSame(ref, u.ref) })
}
