package bundle

import (
	"slices"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/builtin"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/describe"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/fields"
)

// describeHooks says how each hook that runs differs from its last document, at its first run.
// Where state has no documents, nothing tells a new hook from one that has run before.
func (p *Plan) describeHooks(next, prior Spec) {
	if !slices.ContainsFunc(p.Entries, func(entry Entry) bool { return entry.Action == Run }) {
		return
	}
	untold, before := p.asNamed(next.storedDocuments()), p.asNamed(prior.storedDocuments())
	for i, entry := range p.Entries {
		key := builtin.Key(entry.Ref)
		d, found := untold[key]
		if entry.Action != Run || !found {
			continue
		}
		delete(untold, key)
		body, desired := next.body(d.Ref(), d.digest, false), d.Decode().Sendable()
		earlier, existed := before[key]
		if !existed {
			p.Entries[i].Edits = body.Tell(fields.Privileges(desired), nil, desired)
			p.Entries[i].Security = len(before) > 0 && fields.IsRBAC(d.Ref())
			continue
		}
		// A hook is no member, so recall has not kept its masks.
		body.Mask.Sensitive = slices.Concat(body.Mask.Sensitive, prior.SensitiveIn(earlier))
		old := earlier.Decode().Sendable()
		p.Entries[i].Edits = body.Tell(describe.Edits(old, desired), old, desired)
	}
}

// asNamed returns documents under the keys of their entries.
func (p *Plan) asNamed(all Documents) map[string]Document {
	named := make(map[string]Document, len(all))
	for _, d := range all {
		named[builtin.Key(p.scoped(d.Ref()))] = d
	}
	return named
}
