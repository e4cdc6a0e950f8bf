package bundle

import (
	"cmp"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/builtin"
)

// Namespaces says where a bundle puts its documents. Only a cluster knows the scope of a custom kind,
// so a cluster-scoped document gets a namespace like any other. That one is never sent, and is no change.
type Namespaces struct {
	// Override takes the place of each document's own.
	Override string
	// Default is for the documents that name none.
	Default string
}

// of returns the namespace of a document that was written with the given one.
func (n Namespaces) of(written string) string { return cmp.Or(n.Override, written, n.Default) }

// inNamespace returns the document with another namespace, or without one for "".
func (d Document) inNamespace(namespace string) Document {
	if d.Ref().Namespace == namespace {
		return d
	}
	o := d.Decode()
	o.Remove("metadata", "namespace")
	return d.holding(o.InNamespace(namespace))
}

// acceptIdleNamespaces finds the documents that differ from the applied ones only by a namespace that
// leaves the object where it is. They call for no write. It needs no last body, and must follow rekey.
func (r *Record) acceptIdleNamespaces(all Documents) {
	for key, m := range r.members {
		d, stays := all[key]
		if stays && d.inNamespace(m.ref.Namespace).digest == m.digest {
			m.digest = d.digest
		}
	}
}

// noteNamespaces gives each member the namespace of the document that it now stands for.
// A plan must not do that: its apply finds the members by the ids that state has.
func (r *Record) noteNamespaces(all Documents) {
	for key, m := range r.members {
		if d, stays := all[key]; stays && d.digest == m.digest {
			m.ref = d.Ref()
		}
	}
}

// acceptIdleRelease keeps the hooks from running when other Namespaces move nothing, and nothing else has changed.
func (r *Record) acceptIdleRelease(digest string, next, prior Spec) {
	if digest == r.released || next.Namespaces == prior.Namespaces {
		return
	}
	all := next.storedDocuments()
	clusterScoped := r.clusterScoped(all)
	asBefore := make(Documents, len(all))
	for _, d := range all {
		before := d.inNamespace(prior.Namespaces.of(d.writtenNamespace))
		if builtin.Key(before.Ref()) != builtin.Key(d.Ref()) && !clusterScoped[d.Ref().GroupKind()] {
			return
		}
		if asBefore.Put(before) != nil {
			return
		}
	}
	last, err := releaseOf(asBefore, next.Honor)
	if err == nil && last.digest == r.released {
		r.released = digest
	}
}
