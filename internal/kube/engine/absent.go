package engine

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/cluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// maxAbsenceAge bounds how long the word of a bundle's plan that a name is free is acted on.
const maxAbsenceAge = 5 * time.Minute

// noteAbsent remembers that a whole list of its collection lacked an object.
func (e *Engine) noteAbsent(target cluster.Target) { e.absent.Store(target, time.Now()) }

// wasAbsent reports whether a list has just found a name free.
func (e *Engine) wasAbsent(ctx context.Context, target cluster.Target) bool {
	noted, _ := e.absent.LoadAndDelete(target)
	listed, found := noted.(time.Time)
	return found && time.Since(listed) <= maxAbsenceAge || e.cluster.WasFree(ctx, target)
}

// reading is the read before a write. For a new resource, a list that lacks the name takes its place,
// which halves the round trips of many creates. The write must then fail on any existing object.
type reading struct {
	engine *Engine
	// uid is that of the resource's object, if it has one.
	uid string
	// mayGuess is set for a new resource, until its first attempt.
	mayGuess bool
	// guessed says that the last attempt went by a list.
	guessed bool
}

// rewrite is rewriteWanted with this read. After a guess that may have been wrong, it reads the object and writes again.
func (r *reading) rewrite(ctx context.Context, target cluster.Target, write func(live object.Object) (inTheWay bool, err error)) error {
	return r.engine.rewriteWanted(ctx, target, r.read, func(live object.Object) (bool, error) {
		inTheWay, err := write(live)
		if r.guessed && mayBeTaken(err) {
			return false, errReadAgain
		}
		return inTheWay, err
	})
}

func (r *reading) read(ctx context.Context, target cluster.Target) (object.Object, error) {
	r.guessed = r.mayGuess && r.engine.wasAbsent(ctx, target)
	r.mayGuess = false
	if r.guessed {
		return nil, nil
	}
	return r.engine.afterTermination(r.uid)(ctx, target)
}

// mayBeTaken reports whether a write has failed as it would on an existing object.
// A server may object to an update of what has the name before it checks the precondition.
func mayBeTaken(err error) bool {
	return errors.Is(err, ErrExists) || cluster.StatusOf(err).Code == http.StatusConflict || cluster.IsInvalid(err)
}
