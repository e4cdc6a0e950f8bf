package fields

import (
	"slices"

	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
)

// Owner is the manager of a field.
type Owner struct {
	Manager string
	Class   Class
}

// Owners holds the claims on one value of an object, and on what lies beneath it.
type Owners []claim

type claim struct {
	*Entry
	// itself says that the claim is on the value, and not only on something within it.
	itself bool
	// beneath is nil for a claim that names no part of the value.
	beneath *fieldpath.Set
}

// Owners returns the claims on the whole object.
func (all Entries) Owners() Owners {
	owners := make(Owners, len(all))
	for i := range all {
		owners[i] = claim{Entry: &all[i], beneath: all[i].Fields}
	}
	return owners
}

func (o Owners) child(step fieldpath.PathElement) Owners {
	var children Owners
	for _, c := range o {
		if c.beneath == nil {
			continue
		}
		itself := c.beneath.Members.Has(step)
		beneath, hasParts := c.beneath.Children.Get(step)
		if itself || hasParts {
			children = append(children, claim{Entry: c.Entry, itself: itself, beneath: beneath})
		}
	}
	return children
}

// Where returns the claims of the entries that pass a test.
func (o Owners) Where(keep func(*Entry) bool) Owners {
	return slices.DeleteFunc(slices.Clone(o), func(c claim) bool { return !keep(c.Entry) })
}

// Has reports whether a manager of a class has a claim.
func (o Owners) Has(class Class) bool {
	return slices.ContainsFunc(o, func(c claim) bool { return c.Class == class })
}

// Itself returns the claims of those who put the value there, and not only something within it.
func (o Owners) Itself() Owners {
	return slices.DeleteFunc(slices.Clone(o), func(c claim) bool { return !c.itself })
}

// Strongest returns the owner with the strongest claim on the value or a part of it.
func (o Owners) Strongest() Owner {
	var strongest Owner
	for _, c := range o {
		if c.Class > strongest.Class {
			strongest = Owner{Manager: c.Manager, Class: c.Class}
		}
	}
	return strongest
}

// Guardian returns an owner whose value is overwritten only by force.
func (o Owners) Guardian() (Owner, bool) {
	guardian := o.Where(func(e *Entry) bool { return e.Class.NeedsForce() }).Strongest()
	return guardian, guardian.Class != Nobody
}

// Applied reports whether our server-side apply claims the value or a part of it.
func (o Owners) Applied() bool {
	return slices.ContainsFunc(o, func(c claim) bool { return c.Class == Ours && c.Applied })
}

// OnlyOurs reports whether our server-side apply owns the value, and nobody else any part of it.
// Only then does leaving it out of an apply remove it.
func (o Owners) OnlyOurs() bool { return len(o) == 1 && o.Applied() }

// Managers returns the names of all who claim the value or a part of it, in order.
func (o Owners) Managers() []string {
	var names []string
	for _, c := range o {
		names = append(names, c.Manager)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// areWhole reports whether the value has owners, and none names a part of it.
func (o Owners) areWhole() bool {
	return len(o) > 0 && !slices.ContainsFunc(o, func(c claim) bool { return c.beneath != nil })
}

// anyItem returns how some item of a list is claimed, which shows how the server tells them all apart.
func (o Owners) anyItem() (fieldpath.PathElement, bool) {
	for _, c := range o {
		if c.beneath == nil {
			continue
		}
		step, known := c.samples[c.beneath]
		if !known {
			// The library cannot stop at the first, so each set is gone through only once.
			sample := func(each fieldpath.PathElement) { step = each }
			c.beneath.Members.Iterate(sample)
			c.beneath.Children.Iterate(sample)
			c.samples[c.beneath] = step
		}
		if step.Key != nil || step.Value != nil {
			return step, true
		}
	}
	return fieldpath.PathElement{}, false
}
