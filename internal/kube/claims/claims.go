// Package claims reads and writes the marks that say which resources hold an object.
// Its functions are pure.
//
// A bundle claims each of its objects under its id. A resource that manages one object leaves no
// mark, unless a bundle claims that object too. The last holder to leave deletes the object.
package claims

import (
	"cmp"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// The holders that are no bundle.
const (
	// Single stands for a resource that manages one object.
	Single = "resource"
	// Unfinished stands for a bundle that is being replaced, as one is after its first apply has failed.
	// Terraform gives the successor no state and so a new id, and the successor inherits the claim.
	Unfinished = "unfinished"
)

// Claims are the marks of one object.
type Claims struct {
	Holders []string
	// Adopters are the holders that found the object there.
	Adopters []string
	// Creating lists, on one object of a bundle, each first apply that has not returned. See Attempt.
	Creating []string
	// Adding lists, on one object of a bundle, where an update that has not succeeded may have created objects.
	Adding []string
	// Progress lists, on one object of a bundle with hooks, each install or destroy that has not ended.
	Progress []string
	// Patchers are the field managers of patches, where nothing in the name says so.
	Patchers []string
	// Restarting lists the bundles that have yet to restart the workload.
	Restarting []string
}

// lists returns each mark with its entries.
func (c *Claims) lists() map[string]*[]string {
	return map[string]*[]string{
		object.HeldBy: &c.Holders, object.AdoptedBy: &c.Adopters, object.Creating: &c.Creating,
		object.Adding: &c.Adding, object.Progress: &c.Progress, object.PatchedBy: &c.Patchers, object.RestartDue: &c.Restarting,
	}
}

// Of reads an object's marks. The object may be nil, or hold only metadata.
func Of(live object.Object) Claims {
	var c Claims
	for mark, entries := range c.lists() {
		*entries = split(live.String("metadata", "annotations", mark))
	}
	return c
}

// Annotations returns the marks as a merge patch has them: one that is not needed is nil.
func (c Claims) Annotations() map[string]any {
	annotations := map[string]any{}
	for mark, entries := range c.lists() {
		annotations[mark] = nil
		if len(*entries) > 0 {
			annotations[mark] = strings.Join(*entries, ",")
		}
	}
	return annotations
}

// Has reports whether a holder claims the object.
func (c Claims) Has(holder string) bool { return slices.Contains(c.Holders, holder) }

// Adopted reports whether a holder found the object there.
func (c Claims) Adopted(holder string) bool { return slices.Contains(c.Adopters, holder) }

// Created reports whether a holder claims the object, and did not find it there.
func (c Claims) Created(holder string) bool { return c.Has(holder) && !c.Adopted(holder) }

// Others returns those who want the object beside a holder.
func (c Claims) Others(holder string) []string { return without(c.Holders, holder) }

// Missing reports whether a holder must add its claim, lest another deletes the object under it.
func (c Claims) Missing(holder string) bool {
	needsMark := holder != Single || len(c.Others(holder)) > 0
	return needsMark && !c.Has(holder)
}

// Join adds a bundle's claim, in place of the one that its predecessor has left.
func (c Claims) Join(holder string, exists bool) Claims {
	c = c.Inherit(Unfinished, holder)
	if c.Has(holder) {
		return c
	}
	c.Holders = with(c.Holders, holder)
	if exists {
		c.Adopters = with(c.Adopters, holder)
	}
	return c
}

// Inherit passes a claim on, if it is there. The heir has then created the object if either of them did.
func (c Claims) Inherit(from, heir string) Claims {
	if !c.Has(from) {
		return c
	}
	created := c.Created(from) || c.Created(heir)
	c.Holders = with(without(c.Holders, from), heir)
	c.Adopters = without(c.Adopters, from, heir)
	if !created {
		c.Adopters = with(c.Adopters, heir)
	}
	return c.WithProgress(heir, cmp.Or(c.ProgressOf(heir), c.ProgressOf(from))).WithProgress(from, "")
}

// As returns the marks as a holder reads them. A bundle that has not yet written an object that it
// has inherited holds it by its predecessor's claim.
func (c Claims) As(holder string) Claims {
	if holder == Single || c.Has(holder) {
		return c
	}
	return c.Inherit(Unfinished, holder)
}

// JoinAsSingle adds the claim of a resource that manages one object, if a bundle has one too.
func (c Claims) JoinAsSingle() Claims {
	if c.Missing(Single) {
		c.Holders = with(c.Holders, Single)
	}
	return c
}

// Leave takes a claim away. A single resource that is then alone needs no mark.
func (c Claims) Leave(holder string) Claims {
	c = c.As(holder).FinishCreating(holder).WithAdding(holder, nil).WithProgress(holder, "").WithRestart(holder, false)
	c.Holders = without(c.Holders, holder)
	c.Adopters = without(c.Adopters, holder)
	if len(c.Others(Single)) == 0 {
		c.Holders = nil
	}
	return c
}

// Patching notes whether a patch writes under a manager.
func (c Claims) Patching(manager string, writes bool) Claims {
	c.Patchers = without(c.Patchers, url.QueryEscape(manager))
	if writes {
		c.Patchers = with(c.Patchers, url.QueryEscape(manager))
	}
	return c
}

// IsPatcher reports whether a patch writes under a manager.
func (c Claims) IsPatcher(manager string) bool {
	return slices.Contains(c.Patchers, url.QueryEscape(manager))
}

// AddedBy returns the places that a bundle has noted in Adding.
func (c Claims) AddedBy(holder string) []string { return notesOf(c.Adding, holder) }

// WithAdding returns the marks with other places for a bundle.
func (c Claims) WithAdding(holder string, places []string) Claims {
	c.Adding = withoutNotes(c.Adding, holder)
	for _, place := range places {
		c.Adding = append(c.Adding, holder+":"+place)
	}
	return c
}

// RestartDue reports whether a bundle has yet to restart the workload.
func (c Claims) RestartDue(holder string) bool { return slices.Contains(c.Restarting, holder) }

// WithRestart notes whether it has.
func (c Claims) WithRestart(holder string, due bool) Claims {
	c.Restarting = without(c.Restarting, holder)
	if due {
		c.Restarting = with(c.Restarting, holder)
	}
	return c
}

// notesOf returns one holder's notes among entries of the form holder:note.
func notesOf(entries []string, holder string) []string {
	var notes []string
	for _, entry := range entries {
		if note, found := strings.CutPrefix(entry, holder+":"); found {
			notes = append(notes, note)
		}
	}
	return notes
}

func withoutNotes(entries []string, holder string) []string {
	return slices.DeleteFunc(slices.Clone(entries), func(entry string) bool { return strings.HasPrefix(entry, holder+":") })
}

func split(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
}

func with(ids []string, id string) []string {
	ids = append(without(ids, id), id)
	slices.Sort(ids)
	return ids
}

func without(ids []string, gone ...string) []string {
	return slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return slices.Contains(gone, id) })
}
