package wait

import (
	"errors"
	"fmt"
	"time"
)

// Ending says why a wait ended short of its goal.
type Ending int

// The ways in which a wait fails.
const (
	TimedOut Ending = iota
	Interrupted
	Hopeless
	Deleted
)

// Error reports an object that did not become ready, or did not go.
type Error struct {
	// Goal is a word such as "ready" or "gone".
	Goal   string
	Ending Ending
	Waited time.Duration
	Reason string
	// Cause may be nil.
	Cause error
}

// ErrDeletedUnfinished is the cause for a Job that is known not to have done its work.
var ErrDeletedUnfinished = errors.New("it was deleted before it finished")

func (e *Error) Error() string {
	switch e.Ending {
	case Interrupted:
		return fmt.Sprintf("interrupted before it was %s: %s", e.Goal, e.Reason)
	case Hopeless, Deleted:
		return fmt.Sprintf("it will not become %s: %s", e.Goal, e.Reason)
	default:
		return fmt.Sprintf("not %s after %s: %s", e.Goal, e.Waited.Round(time.Second), e.Reason)
	}
}

func (e *Error) Unwrap() error { return e.Cause }
