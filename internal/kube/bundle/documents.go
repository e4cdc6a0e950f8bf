package bundle

import (
	"cmp"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/builtin"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/yaml"
)

// Document is one object of a bundle. It keeps the object as JSON, which takes a fraction of the
// memory of a decoded one. It is shared: do not change it.
type Document struct {
	// head is the parsed document with only the fields of headOf.
	head   yaml.Parsed
	data   []byte
	digest object.Digest
	// writtenNamespace is the one that the text names, or "".
	writtenNamespace string
	// unpatchedLabels is nil unless a rule has patched the document.
	unpatchedLabels labels.Set
}

// holding returns the document with another object.
func (d Document) holding(o object.Object) Document {
	d.head.Object = headOf(o)
	d.data = object.JSON(o)
	d.digest = object.Sum(d.data)
	return d
}

// headFields decide an object's order, its settings and its name in a plan.
var headFields = [][]string{{"apiVersion"}, {"kind"}, {"metadata"}, {"spec", "scope"}, {"spec", "group"}, {"spec", "names"}}

func headOf(o object.Object) object.Object {
	head := object.Object{}
	for _, keys := range headFields {
		value := o.Field(keys...)
		if value != nil {
			head.Set(value, keys...)
		}
	}
	return head
}

// Ref returns the identity that the document states.
func (d Document) Ref() object.Ref { return d.head.Object.Ref() }

// JSON returns the whole object on one line.
func (d Document) JSON() []byte { return d.data }

// Decode returns a new copy of the whole object.
func (d Document) Decode() object.Object {
	decoded, _ := object.FromJSON(d.data) // It was written by object.JSON.
	return decoded
}

// Documents holds a bundle's objects by builtin.Key. See Put for the hooks that share one.
type Documents map[string]Document

// Parse reads a YAML stream, one document at a time.
func Parse(text string, namespaces Namespaces) (Documents, error) {
	all := Documents{}
	for parsed, err := range yaml.Objects(text) {
		if err != nil {
			return nil, err
		}
		err = parsed.EachObject(func(each yaml.Parsed) error { return all.add(each, namespaces) })
		if err != nil {
			return nil, err
		}
	}
	return all, nil
}

// NewDocument returns the document of one object, which must not be a List.
func NewDocument(parsed yaml.Parsed, namespaces Namespaces) (Document, error) {
	nameGeneratedHook(parsed.Object)
	if err := parsed.CheckIdentity(); err != nil {
		return Document{}, err
	}
	named := parsed.Object.Ref().Namespace
	parsed.Object = parsed.Object.InNamespace(namespaces.of(named))
	return Document{head: parsed, writtenNamespace: named}.holding(parsed.Object), nil
}

func (d Documents) add(parsed yaml.Parsed, namespaces Namespaces) error {
	document, err := NewDocument(parsed, namespaces)
	if err != nil {
		return err
	}
	return d.Put(document)
}

// Put adds a document. Hooks may share a name with each other and with one object.
// The document that is most of an object then has the plain key, and the others have their digests added to it.
func (d Documents) Put(added Document) error {
	key := builtin.Key(added.Ref())
	namesake, taken := d[key]
	switch {
	case !taken:
		d[key] = added
	case hookRank(added) == 0 && hookRank(namesake) == 0:
		return added.head.Repeated()
	case cmp.Or(cmp.Compare(hookRank(added), hookRank(namesake)), cmp.Compare(added.digest, namesake.digest)) < 0:
		d[key] = added
		d[key+"#"+string(namesake.digest)] = namesake
	default:
		d[key+"#"+string(added.digest)] = added
	}
	return nil
}

// hookRank is 0 for an object, 1 for a hook that is an object unless it is honoured, and 2 for one that never is.
func hookRank(d Document) int {
	switch {
	case isNeverObject(d.head.Object):
		return 2
	case len(hookNames(d.head.Object)) > 0:
		return 1
	}
	return 0
}

func (d Documents) refs() map[string]object.Ref {
	refs := make(map[string]object.Ref, len(d))
	for key, each := range d {
		refs[key] = each.Ref()
	}
	return refs
}
