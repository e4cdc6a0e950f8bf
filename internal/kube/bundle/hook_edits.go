package bundle

import (
	"maps"
	"slices"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/builtin"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/describe"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/fields"
)

// describeHooks says how each hook differs from its last document, at its first entry. A deferred one stays in the plan only for that.
// Where state has no documents, nothing tells a new hook from one that has run before.
func (p *Plan) describeHooks(next, prior Spec) {
	if !slices.ContainsFunc(p.Entries, func(entry Entry) bool { return entry.hookKey != "" }) {
		return
	}
	untold, before := maps.Clone(next.storedDocuments()), p.byName(prior.storedDocuments())
	isNews := map[string]bool{}
	for i, entry := range p.Entries {
		d, found := untold[entry.hookKey]
		if !found {
			continue
		}
		delete(untold, entry.hookKey)
		body, desired := next.body(d.Ref(), d.digest, false), d.Decode().Sendable()
		earlier, existed := predecessorOf(d, before[builtin.Key(p.scoped(d.Ref()))])
		if !existed {
			p.Entries[i].Edits = body.Tell(fields.Privileges(desired), nil, desired)
			p.Entries[i].Security = len(before) > 0 && fields.IsRBAC(d.Ref())
			isNews[entry.hookKey] = len(before) > 0 || fields.IsRBAC(d.Ref())
			continue
		}
		// A hook is no member, so recall has not kept its masks.
		body.Mask.Sensitive = slices.Concat(body.Mask.Sensitive, prior.SensitiveIn(earlier))
		old := earlier.Decode().Sendable()
		p.Entries[i].Edits = body.Tell(describe.Edits(old, desired), old, desired)
	}
	p.Entries = slices.DeleteFunc(p.Entries, func(entry Entry) bool {
		return entry.Action == Defer && len(entry.Edits) == 0 && !isNews[entry.hookKey]
	})
}

// byName groups documents by the object that they name, in the order of their keys.
func (p *Plan) byName(all Documents) map[string][]Document {
	named := make(map[string][]Document, len(all))
	for _, key := range slices.Sorted(maps.Keys(all)) {
		name := builtin.Key(p.scoped(all[key].Ref()))
		named[name] = append(named[name], all[key])
	}
	return named
}

// predecessorOf picks, among the last documents of a hook's name, the one for the same events, or else the first.
func predecessorOf(d Document, namesakes []Document) (Document, bool) {
	if len(namesakes) == 0 {
		return Document{}, false
	}
	sameEvents := func(other Document) bool { return slices.Equal(hookNames(other.head.Object), hookNames(d.head.Object)) }
	return namesakes[max(slices.IndexFunc(namesakes, sameEvents), 0)], true
}
