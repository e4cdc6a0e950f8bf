package engine

import (
	"errors"
	"fmt"
	"time"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/fields"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// ErrExists reports a create that met an object which it did not make.
var ErrExists = errors.New("it already exists")

// PendingError reports that a CRD, namespace or ServiceAccount was still missing after the retry timeout.
type PendingError struct {
	Cause  error
	Waited time.Duration
}

func (e *PendingError) Error() string {
	return fmt.Sprintf("%v, after waiting %s", e.Cause, e.Waited.Round(time.Second))
}

func (e *PendingError) Unwrap() error { return e.Cause }

// ImmutableError reports a change that the API server cannot make in place.
type ImmutableError struct {
	Path object.Path
	// Replaceable says that the object holds no data, so that replacing it loses nothing.
	Replaceable bool
}

func (e *ImmutableError) Error() string {
	return fmt.Sprintf("the API server cannot make this change to %s in place", e.Path)
}

// OwnedError refuses to take a field from a controller, where the server was not asked about conflicts.
type OwnedError struct{ Field fields.Change }

func (e *OwnedError) Error() string {
	return fmt.Sprintf("conflict with %q: %s", e.Field.Owner.Manager, e.Field.Path)
}

// IncompleteError reports an apply of which a part did not land, and could not be corrected.
type IncompleteError struct{ Cause string }

func (e *IncompleteError) Error() string { return "only a part of the change was made: " + e.Cause }
