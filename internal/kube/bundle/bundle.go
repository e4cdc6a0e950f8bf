// Package bundle applies many objects as one: in order, side by side, and with pruning.
// Each object is followed by package track, as a single one is.
package bundle

import (
	"cmp"
	"slices"
	"sync"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/builtin"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/engine"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/fields"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/notice"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/track"
)

// HoldsOthers lists the kinds whose deletion takes other objects or data with it.
var HoldsOthers = engine.HoldsOthers

// Spec is a bundle as a configuration or a state describes it.
type Spec struct {
	ID string
	// Unfinished says that the bundle's first apply has failed. It then deletes only what it created.
	Unfinished bool
	// Documents parses the bundle on first need. It may fail with object.ErrNoBody.
	Documents func() (Documents, error)
	// Pick, if set, is tried first for a single document. See Picker.
	Pick func(object.Ref, object.Digest) (Document, bool)
	// Namespaces are those that Documents has parsed with.
	Namespaces Namespaces

	Method    engine.Method
	Force     bool
	Ignore    object.Patterns
	Sensitive object.Patterns
	Public    object.Patterns
	// Secret names more fields to mask, for single objects, by builtin.Key. A Secret that has some outlasts a replacement.
	Secret map[string]object.Patterns
	// Confidential says, by builtin.Key, of which objects not even the paths may be shown.
	Confidential map[string]bool
	// Hidden are values to mask wherever they stand.
	Hidden []string
	// Unstored says that state may hold only the digest of the body.
	Unstored bool
	// PathsOnly keeps every value out of a plan.
	PathsOnly bool
	// WaitUntilReady waits for each written object.
	WaitUntilReady bool
	// WaitForJobs waits until each written Job has ended.
	WaitForJobs bool
	// ReplaceOnImmutable replaces an object when the server says that an edit cannot be made in place.
	ReplaceOnImmutable bool
	// RestartOnChange restarts a workload when the apply changes the data of a ConfigMap or Secret that it uses.
	RestartOnChange bool
	// MigrateStoredVersions stores a CRD's objects anew before the CRD drops a version in which they may be stored.
	MigrateStoredVersions bool
	// DryRun has the plan send each write as a dry run.
	DryRun bool
	// Honor names the tools whose annotations are followed: "helm" and "argocd".
	Honor []string
	// Rerun runs the hooks again when it changes: those of an install if it starts with "install".
	Rerun string
	// SkipDeleteHooks destroys the bundle without its hooks.
	SkipDeleteHooks bool
	// Rules change the settings for some objects. Read an object's settings with settingsFor.
	Rules Rules

	// ApplyOnly never deletes.
	ApplyOnly bool
	// AlsoPrune lists those of HoldsOthers that are deleted when they leave the bundle.
	AlsoPrune []string
	Deletion  engine.DeleteOptions

	// These are set by Record.recall. The maps go by builtin.Key.
	members map[string]*member
	masked  map[string]object.Patterns
	// secrets returns the values of the last body's Secrets too.
	secrets func() *notice.Secrets
}

// prunes reports whether an object that has left the bundle is deleted.
func (s Spec) prunes(ref object.Ref) bool {
	if s.spares(ref) {
		return false
	}
	return !slices.Contains(HoldsOthers, ref.Kind) || slices.Contains(s.AlsoPrune, ref.Kind)
}

// body describes one object. After a failed apply, state may hold another version of it than was applied.
func (s Spec) body(ref object.Ref, digest object.Digest, large bool) track.Body {
	return s.bodyWith(s.settingsAt(ref), ref, digest, large)
}

func (s Spec) bodyWith(own settings, ref object.Ref, digest object.Digest, large bool) track.Body {
	return track.Body{
		Ref:          ref,
		Digest:       digest,
		Large:        large,
		Ignore:       own.Ignore,
		Method:       s.method(),
		Holder:       s.ID,
		Confidential: s.Confidential[builtin.Key(ref)],
		Mask:         fields.Mask{Sensitive: own.Sensitive, Public: s.Public, PathsOnly: s.PathsOnly, Known: s.secrets},
		Load:         func() (object.Object, error) { return s.load(ref, digest) },
	}
}

// method gives the bundle a manager of its own, unless the user has named one. What it applies then stays apart from what others do.
func (s Spec) method() engine.Method {
	if s.Method.Manager != fields.KubectlManager {
		return s.Method
	}
	return engine.Method{ServerSide: true, Manager: fields.BundlePrefix + s.ID}
}

// secretsOf returns the hidden values of some bundles, and those of their Secrets, as far as state holds them. It parses them on first need.
func secretsOf(specs ...Spec) func() *notice.Secrets {
	return sync.OnceValue(func() *notice.Secrets {
		var values []string
		for _, spec := range specs {
			values = append(values, spec.Hidden...)
			for _, d := range spec.storedDocuments() {
				if d.Ref().IsSecret() {
					values = append(values, d.Decode().SecretValues()...)
				}
			}
		}
		return notice.NewSecrets(values)
	})
}

// storedDocuments returns nil where state does not hold the body.
func (s Spec) storedDocuments() Documents {
	if s.Documents == nil {
		return nil
	}
	all, _ := s.Documents() // Whoever needs them reports why they cannot be read.
	return all
}

// load returns one version of an object, or object.ErrNoBody.
func (s Spec) load(ref object.Ref, digest object.Digest) (object.Object, error) {
	if s.Pick != nil {
		document, found := s.Pick(ref, digest)
		if found {
			return document.Decode(), nil
		}
	}
	all, err := s.Documents()
	if err != nil {
		return nil, err
	}
	document := all[builtin.Key(ref)]
	if document.digest != digest {
		return nil, object.ErrNoBody
	}
	return document.Decode(), nil
}

// bodyOf describes a member as it was applied.
func (s Spec) bodyOf(m *member) track.Body {
	b := s.bodyWith(s.settingsOf(m), m.ref, m.digest, m.large)
	b.Method = cmp.Or(m.method, b.Method)
	return b
}

func (s Spec) options(o object.Object, last engine.Method) engine.ApplyOptions {
	own := s.settingsFor(o)
	return engine.ApplyOptions{Method: s.method(), Past: engine.Past{Method: cmp.Or(last, s.method())}, Force: own.Force, Ignore: own.Ignore}
}

// Want keeps the rest of the run from deleting an object that a plan is about to adopt.
// Terraform plans each change again just before it applies it.
func Want(cluster track.Cluster, ref object.Ref) {
	eng, err := cluster.Engine()
	if err != nil {
		// Without a connection, nothing is deleted either.
		return
	}
	eng.Ledger().Want(ref)
}
