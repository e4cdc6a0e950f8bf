package amend

import (
	"context"
	"fmt"
	"maps"
	"reflect"

	"k8s.io/apimachinery/pkg/types"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/cluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/engine"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/fields"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/notice"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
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
func ApplyPart(ctx context.Context, eng *engine.Engine, ref object.Ref, part Part) (PartResult, error) {
	fields.HideSecrets(ctx, part.Old)
	fields.HideSecrets(ctx, part.Desired)
	var result PartResult
	err := amend(ctx, eng, ref, func(target cluster.Target, live object.Object) error {
		manager, next := part.Managers.choose(live, part.Old, part.Desired)
		next, err := part.prepare(next.Copy(), manager)
		if err != nil {
			return err
		}
		if !reflect.DeepEqual(live, next) {
			live, err = replace(ctx, eng, target, live, next, manager)
			if err != nil {
				return err
			}
			result.Manager = manager
			part.Managers.Last = manager
		}
		// Labels and annotations are nobody's drift.
		if part.Collections[0].Keys[0] == "data" || part.Collections[0].Container != "" {
			live, err = declare(ctx, eng, target, live, manager, part.Desired != nil)
		}
		if err == nil && part.Desired != nil {
			live, err = part.send(ctx, eng, target, live, manager)
		}
		if err != nil {
			return err
		}
		result = PartResult{Manager: manager, Written: true}
		return part.verify(ctx, live, manager)
	})
	return result, err
}

// prepare makes those changes to the object that an apply would get wrong.
func (p Part) prepare(next object.Object, manager string) (object.Object, error) {
	root := layoutOf(next, manager)
	for _, c := range p.Collections {
		for _, name := range c.missing(p.Old, p.Desired) {
			// When the last owned entry leaves a collection, an apply takes the unowned ones with it.
			// And of a variable that was taken by force, it would leave the name.
			if len(c.Entries(p.Desired)) == 0 || c.Container != "" && !c.at(root, name).Owners.OnlyOurs() {
				c.release(next, c.at(root, name), name)
			}
		}
		if len(c.Entries(p.Desired)) > 0 && c.Container != "" && c.container(next) == nil {
			return nil, fmt.Errorf("%s has no container %q. Correct the name", object.Keys(c.Keys...), c.Container)
		}
		err := p.replaceRivals(next, root, c)
		if err != nil {
			return nil, err
		}
	}
	if p.Desired != nil {
		return next, nil
	}
	_, others := fields.EntriesOf(next, fields.Managers{}).Split(func(entry fields.Entry) bool { return entry.Manager == manager })
	return others.Into(next), nil
}

// replaceRivals overwrites a variable that has another's value where ours has a valueFrom, or the reverse.
// An apply sees no conflict there, and would leave both.
func (p Part) replaceRivals(next object.Object, root fields.Layout, c Collection) error {
	entries := c.Entries(next)
	for name, entry := range c.Entries(p.Desired) {
		wanted, _ := entry.(map[string]any)
		variable, _ := entries[name].(map[string]any)
		for _, key := range []string{"value", "valueFrom"} {
			owners := c.at(root, name).Key(key).Owners
			if variable[key] == nil || wanted[key] != nil || owners.OnlyOurs() {
				continue
			}
			if len(owners) > 0 && !p.Force {
				return conflict(c.path(name), owners.Strongest())
			}
			clear(variable)
			maps.Copy(variable, object.Object(wanted).Copy())
		}
	}
	return nil
}

func (p Part) send(ctx context.Context, eng *engine.Engine, target cluster.Target, live object.Object, manager string) (object.Object, error) {
	body := engine.BodyFor(p.Desired, target)
	// With a UID, the apply cannot create an object that has just been deleted.
	body.Set(live.UID(), "metadata", "uid")
	write := cluster.Write{Manager: manager, Force: p.Force}
	if manager == p.Managers.Configured {
		// The name was free in this version of the object, and another resource may be after it too.
		return eng.PatchPinned(ctx, target, live, types.ApplyPatchType, body, write)
	}
	return eng.Cluster().Patch(ctx, target, types.ApplyPatchType, object.JSON(body), write)
}

// verify fails if the server dropped an entry, and warns of one that it changed or that stays.
func (p Part) verify(ctx context.Context, live object.Object, manager string) error {
	var dropped []string
	root := layoutOf(live, manager)
	for _, c := range p.Collections {
		entries := c.Entries(live)
		for _, name := range c.missing(p.Old, p.Desired) {
			if entries[name] != nil {
				warnOfStaying(ctx, live.Ref(), c.path(name).String(), c.at(root, name).Owners.Strongest().Manager)
			}
		}
		for _, name := range c.missing(p.Desired, live) {
			dropped = append(dropped, c.path(name).String())
		}
		for name, wanted := range c.Entries(p.Desired) {
			if entries[name] != nil && !fields.Resembles(c.path(name), wanted, entries[name]) {
				notice.Warn(ctx, "Values were changed in "+live.Ref().String(), fmt.Sprintf(
					"The server or a webhook gave %s another value. Configure that value, or each plan will show a change.", c.path(name)))
			}
		}
	}
	if len(dropped) > 0 {
		return &engine.IncompleteError{Cause: fmt.Sprintf("the server or a webhook dropped %v", dropped)}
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
