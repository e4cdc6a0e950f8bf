package chart

import (
	"context"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/cluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/engine"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// liveObjects reads each of a release's objects once.
type liveObjects struct {
	engine *engine.Engine
	mu     sync.Mutex
	reads  map[object.Ref]func() (object.Object, error)
}

// get returns nil for an object that is not there.
func (l *liveObjects) get(ctx context.Context, ref object.Ref) (object.Object, error) {
	l.mu.Lock()
	if l.reads[ref] == nil {
		l.reads[ref] = sync.OnceValues(func() (object.Object, error) { return l.engine.Get(ctx, ref) })
	}
	read := l.reads[ref]
	l.mu.Unlock()
	found, err := read()
	if cluster.LacksKind(err) {
		return nil, nil
	}
	return found, err
}

// prefetch reads some side by side. The client bounds the requests in flight.
func (l *liveObjects) prefetch(ctx context.Context, refs []object.Ref) {
	var reading errgroup.Group
	for _, ref := range refs {
		reading.Go(func() error {
			_, err := l.get(ctx, ref)
			return err
		})
	}
	_ = reading.Wait() // Each error is returned again by get.
}
