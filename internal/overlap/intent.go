package overlap

import (
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/builtin"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// Role is what the plan of one resource does with one object.
type Role int

// The roles. In the first six the object is in state, and must have its scope resolved:
// one without a namespace is cluster-scoped. In the others it may be as the configuration states it.
const (
	// Deletes is a delete.
	Deletes Role = iota
	// DeletesIfEmpty is the delete of a Namespace that has no claims, or of a CRD that has no objects.
	DeletesIfEmpty
	// Shares lets go of an object that stays for another's claim or contents, unless those go first.
	Shares
	// Forgets lets go of an object, and leaves it in the cluster.
	Forgets
	// MayDelete is for a member of a bundle whose body is not known yet.
	MayDelete
	// Replaces deletes an object, and makes it anew.
	Replaces
	// Holds keeps an object.
	Holds
	// Creates makes or adopts an object.
	Creates
	// MayCreate is a create of which only a part of the identity is known. The rest is empty.
	MayCreate
)

// Resource is what a plan knows of its own resource. Terraform does not tell a provider the address.
type Resource struct {
	Type string
	// Bundle is the id of a bundle that is in state.
	Bundle string
	// Groups are the API groups of the bundle's CRDs. It keeps a Namespace for their objects.
	Groups []string
	// Removed says that the bundle is destroyed.
	Removed bool
}

// Intent is what the plan of one resource does with objects.
type Intent struct {
	Resource
	Objects map[Role][]object.Ref
}

// One returns the intent of a resource that has one object.
func One(resource Resource, role Role, ref object.Ref) Intent {
	return Intent{Resource: resource, Objects: map[Role][]object.Ref{role: {ref}}}
}

// OfReplacement returns the role of the old object in a replacement.
// Terraform plans the create half in a call of its own.
func OfReplacement(old, next object.Ref) Role {
	if isSame(resolved(old), next) {
		return Replaces
	}
	return Deletes
}

// isSame takes the scope from the object that is in state.
func isSame(stored, other object.Ref) bool {
	return stored.Same(other.Scoped(stored.Namespace != ""))
}

// mayBeSame compares as much of an identity as is known.
func mayBeSame(stored, partial object.Ref) bool {
	fits := func(part, whole string) bool { return part == "" || part == whole }
	return fits(partial.Kind, stored.Kind) && fits(partial.Name, stored.Name) && (stored.Namespace == "" || fits(partial.Namespace, stored.Namespace))
}

func resolved(ref object.Ref) object.Ref {
	kind, known := builtin.Lookup(ref.APIVersion, ref.Kind)
	if !known {
		return ref
	}
	return ref.Scoped(kind.Namespaced)
}
