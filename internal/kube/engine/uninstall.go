package engine

import (
	"context"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// When a bundle is renamed, Terraform destroys the old one and creates the new one side by side. Their hooks must not mix.
// The destroy announces itself and then asks what is wanted. The create says what it wants and then looks for a destroy.
// So at least one of them sees the other.

// uninstall is the destroy of one bundle.
type uninstall struct {
	done chan struct{}
	// ended says that the release is no more. It is read once done is closed.
	ended bool
}

// StartUninstall announces the destroy of a bundle's objects. Call finish when it returns, with whether it has ended the release.
func (l *Ledger) StartUninstall(refs []object.Ref) (finish func(ended bool)) {
	started := &uninstall{done: make(chan struct{})}
	for _, ref := range refs {
		l.entry(ref).uninstall.Store(started)
	}
	return func(ended bool) {
		started.ended = ended
		close(started.done)
	}
}

// AwaitUninstall waits for the destroy of the bundle that has an object, if one has begun. It reports whether that has ended its release.
func (l *Ledger) AwaitUninstall(ctx context.Context, ref object.Ref) (bool, error) {
	started := l.entry(ref).uninstall.Load()
	if started == nil {
		return false, nil
	}
	select {
	case <-started.done:
		return started.ended, nil
	case <-ctx.Done():
		return false, context.Cause(ctx)
	}
}
