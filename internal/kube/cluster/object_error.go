package cluster

import (
	"context"
	"errors"
	"time"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// ObjectError names the object that a failure concerns.
type ObjectError struct {
	Ref   object.Ref
	Cause error
}

func (e *ObjectError) Error() string { return e.Ref.String() + ": " + e.Cause.Error() }
func (e *ObjectError) Unwrap() error { return e.Cause }

// About names the object in an error, unless the error is nil or names one already.
func About(ref object.Ref, err error) error {
	if _, named := errors.AsType[*ObjectError](err); named || err == nil {
		return err
	}
	return &ObjectError{Ref: ref, Cause: err}
}

// ErrMissing reports that an object which was needed is not there.
var ErrMissing = errors.New("it does not exist")

// LacksKind reports whether discovery, or the request itself, found the kind not served.
func LacksKind(err error) bool { return IsKindMissing(err) || IsUnserved(err) }

// ExplainMissingKind adds the kinds that may have been meant. It returns any other error as it is.
func (c *Client) ExplainMissingKind(ctx context.Context, ref object.Ref, err error) error {
	if !LacksKind(err) {
		return err
	}
	ctx, cancel := CleanupContext(ctx)
	defer cancel()
	return &KindError{APIVersion: ref.APIVersion, Kind: ref.Kind, Nearest: c.Nearest(ctx, ref)}
}

// CleanupContext returns a short-lived context for the requests that follow a time-out or an
// interrupt: those that find what was created, or why it is not ready.
func CleanupContext(ctx context.Context) (context.Context, context.CancelFunc) {
	limit := 5 * time.Second
	if errors.Is(ctx.Err(), context.Canceled) {
		limit = time.Second
	}
	return context.WithTimeout(context.WithoutCancel(ctx), limit)
}
