package track

import (
	"fmt"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// StubError refuses a stub whose body is not at hand.
type StubError struct{ Subject string }

// ErrStub returns a StubError about a subject, such as an object's name.
func ErrStub(subject string) error { return &StubError{Subject: subject} }

func (e *StubError) Error() string { return fmt.Sprintf("%s: %v", e.Subject, object.ErrMarker) }

// TooLargeError reports a body that no API server would take.
type TooLargeError struct{ Cause error }

func (e *TooLargeError) Error() string { return e.Cause.Error() }

// OtherObjectError reports a configuration that names another object than its resource holds,
// at a time when that must not lead to a replacement.
type OtherObjectError struct {
	Held       object.Ref
	Configured object.Ref
	// Origin is empty where an update turned out, at apply, to be about another object.
	Origin State
}

func (e *OtherObjectError) Error() string {
	if e.Origin == "" {
		return fmt.Sprintf("%s was planned as an update, but turns out to be %s. Nothing was changed. Apply again to plan its replacement",
			e.Held, e.Configured)
	}
	return fmt.Sprintf("This resource was %s as %s, but its configuration describes %s. Correct the configuration or the import id. "+
		"`terraform state rm` undoes an import and leaves the object alone", e.Origin, e.Held, e.Configured)
}
