package wait

import (
	"context"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/cluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// pace spaces the reads of one wait. A watch only holds a read back until there is news,
// so even an object that keeps changing is read no more often than by polling.
type pace struct {
	Waiter
	ref   object.Ref
	pause cluster.Backoff
	// changes is nil before the first read, and while the kind is not served in the reference's version.
	changes *cluster.Subscription
	begun   bool
}

// next returns when it is time to read again. The first read needs no watch, and ends most short waits.
func (p *pace) next(ctx context.Context, last object.Object) error {
	if err := p.pause.Wait(ctx); err != nil {
		return err
	}
	if !p.begun {
		p.begun = true
		p.changes = p.subscribe(ctx, last)
		return nil
	}
	if p.changes == nil {
		return nil
	}
	return p.changes.Await(ctx, last.ResourceVersion())
}

func (p *pace) subscribe(ctx context.Context, last object.Object) *cluster.Subscription {
	target, err := p.Locate(ctx, p.ref)
	if err != nil {
		// The read that follows finds another version, or reports the fault.
		return nil
	}
	return p.Cluster().Subscribe(target, last.ResourceVersion())
}

func (p *pace) stop() {
	if p.changes != nil {
		p.changes.Close()
	}
}
