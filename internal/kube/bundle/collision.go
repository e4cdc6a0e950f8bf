package bundle

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/builtin"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/engine"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// collisionPruner gets a renamed object past its old self, which still has a value that only one object
// can have, such as a nodePort. Pruning otherwise comes after all writes.
type collisionPruner struct {
	engine *engine.Engine
	spec   Spec
	// leaving holds the members that this apply will prune. One that goes early is simply found gone then.
	leaving map[string]object.Ref
	mu      sync.Mutex
}

func (r *Record) newCollisionPruner(eng *engine.Engine, all Documents, next, prior Spec) *collisionPruner {
	next = r.recall(next, prior)
	next.Unfinished = prior.Unfinished
	leaving := r.leaving(all)
	maps.DeleteFunc(leaving, func(_ string, ref object.Ref) bool { return !next.prunes(ref) })
	return &collisionPruner{engine: eng, spec: next, leaving: leaving}
}

// write runs a write, and again after each leaving object that was in its way has been pruned.
func (c *collisionPruner) write(ctx context.Context, d Document, attempt func() (outcome, error)) (outcome, error) {
	written, refusal := attempt()
	if written.live != nil || !engine.Collided(refusal) {
		return written, refusal
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for {
		// Another write may have cleared the way meanwhile.
		written, refusal = attempt()
		if written.live != nil || !engine.Collided(refusal) {
			return written, refusal
		}
		pruned, err := c.pruneHolder(ctx, d.Decode(), refusal)
		if err != nil {
			return written, err
		}
		if !pruned {
			return written, refusal
		}
	}
}

// pruneHolder reports false if no leaving object has the refused value.
func (c *collisionPruner) pruneHolder(ctx context.Context, desired object.Object, refusal error) (bool, error) {
	peers, err := c.leavingPeers(ctx, desired)
	if err != nil {
		return false, err
	}
	at := slices.IndexFunc(peers, func(peer object.Object) bool { return engine.HoldsRefused(refusal, desired, peer) })
	if at < 0 {
		return false, nil
	}
	// The server allocates before it validates, so the refusal may hide another.
	err = c.checkSuccessor(ctx, desired, peers)
	if err != nil {
		return false, err
	}
	holder := peers[at].Ref()
	delete(c.leaving, builtin.Key(holder))
	options := c.spec.deletion(stageOf(holder), nil)
	options.Wait = true
	return true, c.engine.Delete(ctx, holder, options)
}

// checkSuccessor counts the object's own values as free, if it exists already.
func (c *collisionPruner) checkSuccessor(ctx context.Context, desired object.Object, peers []object.Object) error {
	own, err := c.engine.Get(ctx, desired.Ref())
	if err != nil {
		return err
	}
	if own != nil {
		peers = append(slices.Clip(peers), own)
	}
	return c.engine.CheckSuccessor(ctx, desired, peers...)
}

// leavingPeers reads the leaving objects of a body's kind.
func (c *collisionPruner) leavingPeers(ctx context.Context, desired object.Object) ([]object.Object, error) {
	keys := slices.DeleteFunc(slices.Sorted(maps.Keys(c.leaving)), func(key string) bool {
		return c.leaving[key].GroupKind() != desired.Ref().GroupKind()
	})
	peers, err := inParallel(keys, func(key string) (object.Object, error) { return c.engine.Get(ctx, c.leaving[key]) })
	return slices.DeleteFunc(peers, func(peer object.Object) bool { return peer == nil }), err
}
