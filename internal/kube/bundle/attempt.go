package bundle

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/claims"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/cluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/engine"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/notice"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// If the provider is killed during a bundle's first apply, Terraform stores nothing, and the rerun has a new id.
// The old id would then hold the objects for ever. So a first apply notes itself on the first object that it writes,
// until it returns. Another first apply that meets this note inherits the claims, on two pieces of evidence:
// it has mostly the same objects, and the noted one does not answer when it is asked whether it still runs.

const (
	// answerInterval is how often a first apply looks for a question, and answerTimeout how long an answer is awaited.
	answerInterval = 2 * time.Second
	answerTimeout  = 10 * time.Second
	// maxSample bounds the names in a note.
	maxSample = 32
)

// attempt is a bundle's first apply, as other runs see it.
type attempt struct {
	engine *engine.Engine
	note   claims.Attempt
	all    Documents
	// first is the key of the object that gets the note.
	first string
	// names holds the digest of each object's name.
	names map[string]bool

	// turn lets one write examine an earlier attempt while the others wait.
	turn sync.Mutex
	// examined holds the ids of the earlier attempts that have been dealt with.
	examined sync.Map
	// noted holds the key of each object that may have the note.
	noted sync.Map
	// inherited holds the objects whose claims came from a killed attempt. It belongs to whoever has the turn.
	inherited []object.Ref
}

func newAttempt(eng *engine.Engine, id string, wanted release) *attempt {
	a := &attempt{engine: eng, note: claims.Attempt{ID: id}, all: wanted.objects, names: map[string]bool{}}
	batches := inBatches(wanted.objects.refs(), wanted.waves)
	// This is a Namespace rather than a CRD, which takes longer to write.
	a.first = slices.Max(batches[0].keys)
	keys := keysOf(batches)
	for _, key := range keys {
		a.names[digestOfName(key)] = true
	}
	// Unrelated bundles have a Namespace or a CRD in common.
	telling := slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return a.all[key].Ref().IsContainer() })
	if len(telling) == 0 {
		telling = keys
	}
	for _, key := range telling {
		a.note.Sample = append(a.note.Sample, digestOfName(key))
	}
	// The order of digests is as good as a random one.
	slices.Sort(a.note.Sample)
	a.note.Sample = a.note.Sample[:min(len(a.note.Sample), maxSample)]
	return a
}

func digestOfName(key string) string { return string(object.Sum([]byte(key))[:8]) }

// lacks counts the objects of another attempt's sample that this one does not have.
func (a *attempt) lacks(other claims.Attempt) int {
	return len(slices.DeleteFunc(slices.Clone(other.Sample), func(name string) bool { return a.names[name] }))
}

// resembles reports whether another attempt may have been at this very bundle, before an edit.
func (a *attempt) resembles(other claims.Attempt) bool {
	return other.ID != a.note.ID && len(other.Sample) > 0 && 2*a.lacks(other) <= len(other.Sample)
}

// earlierAttemptError stops a write until the attempt that its object tells of has been examined.
type earlierAttemptError struct{ claims.Attempt }

func (e *earlierAttemptError) Error() string {
	return "the first apply of the bundle " + e.ID + " has not ended"
}

// claim returns the bundle's claim on one object. The attempt is nil in an update.
func (a *attempt) claim(id, key string) *engine.Claim {
	claim := &engine.Claim{Holder: id, Join: func(found claims.Claims, exists bool) claims.Claims { return found.Join(id, exists) }}
	if a == nil {
		return claim
	}
	claim.Admit = func(found claims.Claims) error {
		for _, other := range found.Attempts() {
			if _, examined := a.examined.Load(other.ID); !examined && a.resembles(other) {
				return &earlierAttemptError{other}
			}
		}
		return nil
	}
	if key == a.first {
		claim.Join = func(found claims.Claims, exists bool) claims.Claims {
			a.noted.Store(key, true)
			return found.Join(id, exists).StartCreating(a.note)
		}
	}
	return claim
}

// write runs a write, and again after each earlier attempt that has stopped it.
func (a *attempt) write(ctx context.Context, key string, send func() (outcome, error)) (outcome, error) {
	for {
		written, err := send()
		earlier, stopped := errors.AsType[*earlierAttemptError](err)
		if !stopped {
			return written, err
		}
		err = a.examine(ctx, key, earlier.Attempt)
		if err != nil {
			return outcome{}, err
		}
	}
}

// examine inherits from the attempt that an object tells of, if that was killed.
func (a *attempt) examine(ctx context.Context, key string, earlier claims.Attempt) error {
	a.turn.Lock()
	defer a.turn.Unlock()
	if _, examined := a.examined.Load(earlier.ID); examined {
		return nil
	}
	killed, err := a.ask(ctx, a.all[key].Ref(), earlier)
	if err == nil && killed {
		err = a.inheritFrom(ctx, key, earlier)
	}
	if err == nil {
		a.examined.Store(earlier.ID, true)
	}
	return err
}

// ask puts the question on an object, and reports whether it is left unanswered.
func (a *attempt) ask(ctx context.Context, ref object.Ref, earlier claims.Attempt) (bool, error) {
	notice.Log(ctx, "INFO", "%s: asking whether the first apply of the bundle %s still runs", ref, earlier.ID)
	earlier.Asked = true
	_, err := a.engine.Remark(ctx, ref, func(found claims.Claims) claims.Claims {
		if _, noted := found.Attempt(earlier.ID); !noted {
			return found
		}
		return found.StartCreating(earlier)
	})
	pause := cluster.Backoff{Next: answerInterval / 2, Max: answerInterval / 2}
	for deadline := time.Now().Add(answerTimeout); err == nil; err = pause.Wait(ctx) {
		// The reading that decides it must start after the deadline.
		late := time.Now().After(deadline)
		live, err := a.engine.Metadata(ctx, ref)
		current, _ := claims.Of(live).Attempt(earlier.ID)
		if err != nil || !current.Asked || late {
			return current.Asked, err
		}
	}
	return false, err
}

// inheritFrom takes a killed attempt's claims. Its note goes last, so that one more kill loses none.
func (a *attempt) inheritFrom(ctx context.Context, key string, killed claims.Attempt) error {
	at := a.all[key].Ref()
	a.noted.Store(key, true)
	_, err := a.engine.Remark(ctx, at, func(found claims.Claims) claims.Claims { return found.StartCreating(a.note) })
	if err != nil {
		return err
	}
	changes, err := inParallel(slices.Collect(maps.Keys(a.all)), func(key string) (engine.Remarked, error) {
		return a.engine.Remark(ctx, a.all[key].Ref(), func(found claims.Claims) claims.Claims { return found.Inherit(killed.ID, a.note.ID) })
	})
	for _, change := range changes {
		if claims.Of(change.Before).Has(killed.ID) {
			a.inherited = append(a.inherited, change.After.Ref())
		}
	}
	if err != nil || a.lacks(killed) > 0 {
		// The note stays for a bundle that has the rest of its objects.
		return err
	}
	_, err = a.engine.Remark(ctx, at, func(found claims.Claims) claims.Claims { return found.FinishCreating(killed.ID) })
	return err
}

func (a *attempt) notedKeys() []string {
	var keys []string
	for key := range a.noted.Range {
		text, _ := key.(string)
		keys = append(keys, text)
	}
	return keys
}

// answer tells those who ask that this attempt runs, until the context ends.
func (a *attempt) answer(ctx context.Context) {
	ticker := time.NewTicker(answerInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		for _, key := range a.notedKeys() {
			// After a failure, the next tick tries again.
			_, _ = a.engine.Remark(ctx, a.all[key].Ref(), func(found claims.Claims) claims.Claims {
				if own, _ := found.Attempt(a.note.ID); !own.Asked {
					return found
				}
				return found.StartCreating(a.note)
			})
		}
	}
}

// finish removes the note. If this attempt could not answer and was taken for killed, it claims its objects again.
func (a *attempt) finish(ctx context.Context, r *Record) error {
	disinherited := false
	for _, key := range a.notedKeys() {
		change, err := a.engine.Remark(ctx, a.all[key].Ref(), func(found claims.Claims) claims.Claims { return found.FinishCreating(a.note.ID) })
		if err != nil {
			return err
		}
		if m := r.applied(key); m != nil {
			m.record.Remarked(a.note.ID, change)
			own, _ := claims.Of(change.Before).Attempt(a.note.ID)
			disinherited = disinherited || own.Asked || !claims.Of(change.Before).Has(a.note.ID)
		}
	}
	if !disinherited {
		return nil
	}
	_, err := inParallel(slices.Collect(maps.Keys(r.members)), func(key string) (engine.Remarked, error) {
		return a.engine.Remark(ctx, r.members[key].ref, func(found claims.Claims) claims.Claims { return found.Join(a.note.ID, true) })
	})
	return err
}
