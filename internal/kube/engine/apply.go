package engine

import (
	"context"
	"crypto/rand"
	"errors"
	"strings"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/claims"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/cluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/notice"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/threeway"
)

// Method is how an object is applied.
type Method struct {
	ServerSide bool `json:"server_side,omitempty"`
	// Manager is the field manager of a server-side apply.
	Manager string `json:"manager,omitempty"`
}

// FieldManager returns the name under which the server records the method's writes.
func (m Method) FieldManager() string {
	if m.ServerSide {
		return m.Manager
	}
	return ClientSideManager
}

// Past is what is known of the last apply. It is zero for a create.
type Past struct {
	UID    string
	Method Method
	// Body is what was applied, or nil if that is not known.
	Body object.Object
	Held Held
	// Exact says that the last apply was ours, and its result is on record. Whatever else our manager
	// has applied is then somebody else's, who used the same name.
	Exact bool
	// Adopted marks the first apply after an import or a move. It removes no field.
	Adopted bool
	// ForgottenAccount says that an earlier apply failed to remove a pod template's account.
	ForgottenAccount bool

	// Shown reports whether the plan showed all that others have changed in the object. Only
	// then is a person's edit undone. It may be nil.
	Shown func(live object.Object) bool
	// Unwanted tells the list items that others added and that a repair removes. It may be nil.
	Unwanted func(threeway.Extra) bool
}

// ApplyOptions steer one apply.
type ApplyOptions struct {
	Method
	Past Past
	// Force takes conflicting fields from other managers.
	Force bool
	// Strict refuses unknown fields.
	Strict bool
	// MustBeNew fails with ErrExists if the name is taken.
	MustBeNew bool
	// Ignore lists fields that keep their live value unless their configured one changes.
	Ignore object.Patterns
	// Computed says that Ignore lists fields which others may change, but which the body still
	// governs: a key within one is set by the first apply, and goes when it leaves the body.
	Computed bool
	// Claim is set by a bundle.
	Claim *Claim
	// Unclaimed leaves the object's marks as they are, as a hook must: it does not hold its object.
	Unclaimed bool

	dryRun bool
	// takeover is the value of the mark object.TakenOver, the same in every attempt.
	takeover string
}

func (o ApplyOptions) write() cluster.Write {
	return cluster.Write{Manager: o.FieldManager(), Strict: o.Strict, DryRun: o.dryRun}
}

// Applied is the result of an apply.
type Applied struct {
	// Live is the object as the server holds it. It is set whenever the write was made,
	// even if an error follows.
	Live object.Object
	Held Held
	// Created says that the object did not exist before.
	Created bool
	// Adopted says that it did, and that this was the first apply over it.
	Adopted bool
}

// maxConflicts bounds how often a write starts over because someone else wrote first.
const maxConflicts = 12

// Apply makes the cluster hold the desired object. For a CRD it returns once the new
// definition is served.
func (e *Engine) Apply(ctx context.Context, desired object.Object, options ApplyOptions) (Applied, error) {
	notice.HideSecret(ctx, desired)
	notice.HideSecret(ctx, options.Past.Body)
	options.takeover = strings.ToLower(rand.Text())
	var applied Applied
	var before object.Object
	attempt := func(target cluster.Target) error {
		created, settled, err := e.createUnread(ctx, target, desired, options)
		if settled {
			applied = created
			return err
		}
		return retryOnConflict(ctx, func() (err error) {
			before, err = e.findAfterTermination(ctx, target, options.Past.UID)
			if err != nil {
				return err
			}
			applied, err = e.applyTo(ctx, target, desired, before, options)
			return err
		})
	}
	err := e.whilePending(ctx, desired.Ref(), func(target cluster.Target) error {
		return e.writeInTurn(ctx, target, func() (object.Object, error) {
			err := attempt(target)
			if err == nil && options.Claim == nil && !options.Unclaimed {
				e.ledger.entry(target.Ref()).single.Store(true)
			}
			cannotAdopt := options.Past.UID == "" && PartlyImmutable(err)
			if errors.Is(err, ErrExists) || cannotAdopt {
				return before, err
			}
			return nil, err
		})
	})
	if err != nil {
		return applied, err
	}
	if desired.Ref().IsCRD() {
		applied.Live, err = e.awaitDefinition(ctx, before, applied.Live)
	}
	return applied, err
}

// retryOnConflict repeats a read and write until no other write came between the two.
func retryOnConflict(ctx context.Context, attempt func() error) error {
	pause := pollPause()
	for attempts := 1; ; attempts++ {
		err := attempt()
		conflicted := cluster.IsStale(err) || cluster.IsAlreadyExists(err)
		if !conflicted || attempts == maxConflicts {
			return err
		}
		if stopped := pause.Wait(ctx); stopped != nil {
			return err
		}
	}
}

// applyTo makes one attempt, based on one reading of the object, which is nil if there is none.
// Apply and Preview share it, so that a preview sends what the apply will send.
func (e *Engine) applyTo(ctx context.Context, target cluster.Target, desired, live object.Object, options ApplyOptions) (Applied, error) {
	if live != nil && options.MustBeNew {
		return Applied{}, ErrExists
	}
	if options.Claim != nil && options.Claim.Admit != nil {
		err := options.Claim.Admit(claims.Of(live))
		if err != nil {
			return Applied{}, err
		}
	}
	if live == nil && !options.dryRun {
		e.ledger.entry(target.Ref()).created.Store(true)
	}
	configured := bodyFor(desired, target)
	outgoing := configured.Copy()
	marked := mark(outgoing, live, options)
	options.Past.Body = bodyFor(options.Past.Body, target)
	foundByCreate := live != nil && options.Past.UID == ""
	if foundByCreate {
		options.Past = Past{UID: live.UID(), Method: options.Method, Adopted: !marked.ownAttempt}
		options.Past.Shown = func(object.Object) bool { return true }
	}
	held := hold(outgoing, live, options)
	w := &writer{
		engine:  e,
		target:  target,
		desired: outgoing,
		live:    live,
		options: options,
		pinned:  held.pinned || marked.claimed,
		shared:  marked.shared,
	}
	result, err := w.run(ctx)
	if live == nil && cluster.IsUncertain(err) && !options.dryRun {
		result, err = e.findCreated(ctx, target, outgoing, options.FieldManager(), err)
	}
	if result == nil {
		return Applied{}, err
	}
	return Applied{
		Live:    result,
		Held:    held.remember(configured, options.Ignore, result.UID()),
		Created: live == nil,
		Adopted: foundByCreate || live != nil && options.Past.Adopted,
	}, err
}

// bodyFor returns a body as it is sent to the target.
func bodyFor(body object.Object, target cluster.Target) object.Object {
	if body == nil {
		return nil
	}
	body = body.Sendable()
	body.Remove("metadata", "namespace")
	if target.Namespace != "" {
		body.Set(target.Namespace, "metadata", "namespace")
	}
	return body
}
