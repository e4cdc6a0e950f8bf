package track

import (
	"errors"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/describe"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/engine"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/fields"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// Cluster connects on first use. Many plans need no connection.
type Cluster interface {
	Engine() (*engine.Engine, error)
	// Known reports false while the cluster is still to be made, by the same apply.
	Known() bool
}

// Body is the object that a configuration or a state describes.
type Body struct {
	// Ref is the identity as written, with no scope resolved.
	Ref object.Ref
	// Digest is the same for a body and for its stub.
	Digest object.Digest
	// Large bodies are refreshed by their metadata.
	Large bool
	// Load parses the body, which is put off until it is needed. It may fail with object.ErrNoBody.
	Load func() (object.Object, error)
	// Ignore lists the fields whose live values are not drift.
	Ignore object.Patterns
	// Computed is fields.Rules.Computed.
	Computed bool
	// Method is how the body is applied.
	Method engine.Method
	// Holder is the id of the bundle that the body belongs to, if any.
	Holder string
	// Mask is what a plan hides.
	Mask fields.Mask
	// Unstored says that state may hold only the digest.
	Unstored bool
	// Confidential says that not even the paths of the body may be shown.
	Confidential bool
}

// pair lines a version of the body up with the live object.
func (b Body) pair(eng *engine.Engine, last, desired, live object.Object) *fields.Node {
	own := []string{b.Method.FieldManager()}
	if b.Holder != "" {
		// An update that was killed may have handed the fields over.
		own = append(own, fields.BundlePrefix+b.Holder)
	}
	return fields.Pair(last.Sendable(), desired.Sendable(), live, fields.Rules{Managers: eng.Managers(own...), Ignore: b.Ignore, Computed: b.Computed})
}

// Describe words the changes from one object to the body.
func (b Body) Describe(changes []fields.Change, old, desired object.Object) []string {
	return describe.LinesOf(b.Tell(changes, old, desired))
}

// Tell is Describe, with each change apart.
func (b Body) Tell(changes []fields.Change, old, desired object.Object) []describe.Edit {
	if b.Confidential || len(changes) == 0 {
		return nil
	}
	return describe.Tell(b.Mask.Show(changes, old, desired.Sendable()))
}

// Adoption returns what the first apply of a body changes in an object that is there already.
func Adoption(desired, live object.Object, ignore object.Patterns) []fields.Change {
	changes := fields.Pair(nil, desired.Sendable(), live, fields.Rules{Ignore: ignore}).Merge(fields.Write{ServerSide: true, Adopts: true}).Changes
	return fields.Where(changes, func(change fields.Change) bool {
		return change.Kind == fields.Edited || change.Kind == fields.Reordered
	})
}

// loadIfStored returns nil, and no error, where state holds only the body's digest.
func (b Body) loadIfStored() (object.Object, error) {
	loaded, err := b.Load()
	if errors.Is(err, object.ErrNoBody) {
		return nil, nil
	}
	return loaded, err
}

// CheckBody refuses at plan what no cluster would take, or should get.
func CheckBody(o object.Object) error {
	if err := o.CheckLimits(); err != nil {
		return &TooLargeError{Cause: err}
	}
	if len(object.Markers(string(object.JSON(o)))) > 0 {
		return ErrStub(o.Ref().String())
	}
	return nil
}
