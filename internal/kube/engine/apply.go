package engine

import (
	"context"
	"crypto/rand"
	"errors"
	"strings"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/claims"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/cluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/fields"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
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
	return fields.ClientSideManager
}

// Past is what is known of the last apply. It is zero for a create.
type Past struct {
	UID    string
	Method Method
	// Body is what was applied, or nil if that is not known.
	Body object.Object
	Held fields.Held
	// Adopted marks the first apply after an import or a move. It removes no field.
	Adopted bool
	// Shown reports whether the plan showed all that others have changed in the object. Only
	// then is their work undone. It may be nil.
	Shown func(live object.Object) bool
	// Unwanted tells the additions that are drift from those that were accepted. It may be nil.
	Unwanted func(fields.Change) bool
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
	// Computed is fields.Rules.Computed.
	Computed bool
	// Claim is set by a bundle.
	Claim *Claim
	// Unclaimed leaves the object's marks as they are, as a hook must: it does not hold its object.
	Unclaimed bool

	dryRun bool
	// unread says that only a list has found the name free.
	unread bool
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
	// Stayed lists what has left the body, and stays for its owner.
	Stayed []fields.Change
	// Unshown says that additions were left in place, since no plan had shown them.
	Unshown bool
	// Created says that the object did not exist before.
	Created bool
	// Adopted says that it did, and that this was the first apply over it.
	Adopted bool
}

// Apply makes the cluster hold the desired object. For a CRD it returns once the new
// definition is served.
func (e *Engine) Apply(ctx context.Context, desired object.Object, options ApplyOptions) (Applied, error) {
	fields.HideSecrets(ctx, desired)
	fields.HideSecrets(ctx, options.Past.Body)
	options.takeover = strings.ToLower(rand.Text())
	var applied Applied
	var before object.Object
	isNew := options.Past.UID == "" && options.Past.Body == nil
	reading := &reading{engine: e, uid: options.Past.UID, mayGuess: isNew}
	err := e.WhilePending(ctx, desired.Ref(), func(target cluster.Target) error {
		return reading.rewrite(ctx, target, func(live object.Object) (inTheWay bool, err error) {
			before = live
			options.unread = reading.guessed
			applied, err = e.applyTo(ctx, target, desired, live, options)
			if err == nil && options.Claim == nil && !options.Unclaimed {
				e.ledger.entry(target.Ref()).single.Store(true)
			}
			cannotAdopt := options.Past.UID == "" && PartlyImmutable(err)
			return errors.Is(err, ErrExists) || cannotAdopt, err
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
		if err := e.checkAccount(ctx, target, desired); err != nil {
			return Applied{}, err
		}
		e.ledger.entry(target.Ref()).created.Store(true)
	}
	outgoing := BodyFor(desired, target)
	marked := mark(outgoing, live, options)
	options.Past.Body = BodyFor(options.Past.Body, target)
	foundByCreate := live != nil && options.Past.UID == ""
	if foundByCreate {
		options.Past = Past{UID: live.UID(), Method: options.Method, Adopted: !marked.ownAttempt}
		options.Past.Shown = func(object.Object) bool { return true }
		// What an earlier attempt has applied was never wanted.
		options.Past.Unwanted = fields.Change.WasApplied
	}
	w := &writer{engine: e, target: target, desired: outgoing, live: live, options: options, pinned: marked.claimed || options.unread, shared: marked.shared}
	if foundByCreate && marked.ownAttempt {
		w.former = formerBundles(live, outgoing)
		if options.Claim != nil {
			w.former = append(w.former, options.Claim.Former...)
		}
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
		Stayed:  w.intent.Stayed,
		Unshown: w.unshown,
		Created: live == nil,
		Adopted: foundByCreate || live != nil && options.Past.Adopted,
	}, err
}

// BodyFor returns a body as it is sent to the target.
func BodyFor(body object.Object, target cluster.Target) object.Object {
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
