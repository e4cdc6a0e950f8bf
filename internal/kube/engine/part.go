package engine

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/cluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/drift"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/notice"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/threeway"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/visit"
)

// Part is one resource's entries in an object that something else manages, such as some of its labels.
// It is applied server-side, under a manager that no other resource uses.
type Part struct {
	// Collections lists where the two bodies have their entries.
	Collections []Collection
	// Old holds the entries that may be removed. Desired is nil to give up all.
	Old, Desired object.Object
	Managers     PartManagers
	// Force takes conflicting entries from other managers.
	Force bool
}

// PartResult says how far the write of a part came. It holds beside an error too.
type PartResult struct {
	// Manager now owns the part. It is empty if nothing was written.
	Manager string
	// Written says that the server took the new entries.
	Written bool
}

// ApplyPart makes an existing object hold the desired entries, and takes out those that have left the part.
func (e *Engine) ApplyPart(ctx context.Context, ref object.Ref, part Part) (PartResult, error) {
	notice.HideSecret(ctx, part.Old)
	notice.HideSecret(ctx, part.Desired)
	var result PartResult
	err := e.amendInTurn(ctx, ref, func(target cluster.Target, live object.Object) error {
		manager, next := part.Managers.settle(live, part.Old, part.Desired)
		err := part.prepare(next, manager)
		if err != nil {
			return err
		}
		if !reflect.DeepEqual(live, next) {
			live, err = e.replacePinned(ctx, target, live, next, manager)
			if err != nil {
				return err
			}
			result.Manager = manager
			part.Managers.Last = manager
		}
		if part.Desired != nil {
			live, err = e.sendPart(ctx, target, live, part, manager)
			if err != nil {
				return err
			}
		}
		result = PartResult{Manager: manager, Written: true}
		return part.verify(ctx, live, manager)
	})
	return result, err
}

// prepare makes those changes to the object that an apply would get wrong.
func (p Part) prepare(next object.Object, manager string) error {
	for _, c := range p.Collections {
		if len(c.Entries(p.Desired)) == 0 {
			// When the last owned entry leaves a collection, an apply takes the unowned ones with it.
			for name := range c.Entries(p.Old) {
				c.release(next, manager, name)
			}
			continue
		}
		if c.Container != "" && c.container(next) == nil {
			return fmt.Errorf("%s has no container %q. Correct the name", object.Keys(c.Keys...), c.Container)
		}
		err := p.replaceRivals(next, c, manager)
		if err != nil {
			return err
		}
	}
	if p.Desired == nil {
		dropManager(next, manager)
	}
	return nil
}

// replaceRivals overwrites a variable that has another's value where ours has a valueFrom, or the reverse.
// An apply sees no conflict there, and would leave both.
func (p Part) replaceRivals(next object.Object, c Collection, manager string) error {
	entries := c.Entries(next)
	for name, entry := range c.Entries(p.Desired) {
		wanted, _ := entry.(map[string]any)
		variable, _ := entries[name].(map[string]any)
		for _, key := range []string{"value", "valueFrom"} {
			claims := c.claims(next, manager, name).Key(key)
			if variable[key] == nil || wanted[key] != nil || claims.OnlyOurs() {
				continue
			}
			_, owner := claims.Strongest()
			if owner != "" && !p.Force {
				return &OwnedError{Field: threeway.Owned{Path: c.path(name), Manager: owner}}
			}
			clear(variable)
			maps.Copy(variable, object.Object(wanted).Copy())
		}
	}
	return nil
}

func (e *Engine) sendPart(ctx context.Context, target cluster.Target, live object.Object, part Part, manager string) (object.Object, error) {
	body := bodyFor(part.Desired, target)
	// With a UID, the apply cannot create an object that has just been deleted.
	body.Set(live.UID(), "metadata", "uid")
	write := cluster.Write{Manager: manager, Force: part.Force}
	if manager == part.Managers.Configured {
		// The name was free in this version of the object, and another resource may be after it too.
		return e.patchPinned(ctx, target, live, types.ApplyPatchType, body, write)
	}
	return e.cluster.Patch(ctx, target, types.ApplyPatchType, object.JSON(body), write)
}

// verify fails if the server dropped an entry, and warns of one that it changed or that stays.
func (p Part) verify(ctx context.Context, live object.Object, manager string) error {
	var dropped []string
	for _, c := range p.Collections {
		entries := c.Entries(live)
		for _, name := range c.missing(p.Old, p.Desired) {
			if entries[name] != nil {
				_, owner := c.claims(live, manager, name).Strongest()
				warnOfStaying(ctx, live.Ref(), c.describe(name, entries[name]), owner)
			}
		}
		for _, name := range c.missing(p.Desired, live) {
			dropped = append(dropped, c.path(name).String())
		}
		for name, wanted := range c.Entries(p.Desired) {
			if entries[name] != nil && !drift.Equivalent(c.path(name), wanted, entries[name]) {
				notice.Warn(ctx, "Values were changed in "+live.Ref().String(), fmt.Sprintf(
					"The server or a webhook gave %s another value. Configure that value, or each plan will show a change.", c.path(name)))
			}
		}
	}
	if len(dropped) > 0 {
		return &IncompleteError{Cause: fmt.Sprintf("the server or a webhook dropped %v", dropped)}
	}
	return nil
}

func warnOfStaying(ctx context.Context, ref object.Ref, what, owner string) {
	reason := "this resource is not known to have written it"
	if owner != "" {
		reason = fmt.Sprintf("the manager %q owns it", owner)
	}
	notice.Warn(ctx, "A removed field stays in "+ref.String(), fmt.Sprintf(
		"%s has left this resource, but %s, so it stays. If it should go, remove it with kubectl.", what, reason))
}

// amendInTurn runs a write on a fresh reading of an object, until no other write comes between the two.
// A node may change many times a second, so the attempts follow closely, and time bounds them.
// It does not keep the run from deleting the object.
func (e *Engine) amendInTurn(ctx context.Context, ref object.Ref, write func(cluster.Target, object.Object) error) error {
	attempt := func(target cluster.Target) error {
		live, err := e.find(ctx, target)
		if err != nil {
			return err
		}
		if live == nil {
			return ErrMissing
		}
		visit.Patches(ctx, live)
		return write(target, live)
	}
	return e.whilePending(ctx, ref, func(target cluster.Target) error {
		return e.ledger.inTurn(ctx, target.Ref(), func() error {
			pause := cluster.Backoff{Next: 5 * time.Millisecond, Max: 100 * time.Millisecond}
			deadline := time.Now().Add(e.cluster.RetryTimeout())
			for {
				err := attempt(target)
				if !cluster.IsStale(err) || time.Now().After(deadline) {
					return err
				}
				stopped := pause.Wait(ctx)
				if stopped != nil {
					return errors.Join(stopped, err)
				}
			}
		})
	})
}

// replacePinned turns one version of an object into the next, unless another has come since.
func (e *Engine) replacePinned(ctx context.Context, target cluster.Target, live, next object.Object, manager string) (object.Object, error) {
	return e.patchPinned(ctx, target, live, types.MergePatchType, mergePatch(live, next, live), cluster.Write{Manager: manager})
}
