package engine

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/cluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/drift"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/notice"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/patch"
)

// Patched is the result of a patch.
type Patched struct {
	// Live is the object as it was last seen.
	Live   object.Object
	Record patch.Record
	// Written says that the object may have changed, even if an error follows. The record must then be kept.
	Written bool
}

// Patch waits for an object until the context ends, and patches it. It never creates the object,
// and does not keep the run from deleting it. The mask's values stay out of messages.
func (e *Engine) Patch(ctx context.Context, spec patch.Spec, record patch.Record, mask drift.Mask) (Patched, error) {
	p := &patcher{engine: e, spec: spec, mask: mask, Patched: Patched{Record: record}}
	started := time.Now()
	pause := pollPause()
	var lack error
	for {
		target, err := e.Locate(ctx, spec.Target)
		if err == nil {
			err = p.inTurn(ctx, target, p.apply)
		}
		switch {
		case lacksKind(err):
			e.cluster.Forget()
			lack = &cluster.KindError{APIVersion: spec.Target.APIVersion, Kind: spec.Target.Kind}
		case cluster.IsNotFound(err), cluster.IsNamespaceMissing(err):
			lack = ErrMissing
		case lack != nil && errors.Is(err, context.DeadlineExceeded) && !p.Written:
			// The time ran out in the middle of an attempt. What was lacking is still the cause.
		default:
			return p.Patched, about(spec.Target, err)
		}
		notice.Log(ctx, "INFO", "%s: waiting to patch it: %s", spec.Target, lack)
		if stopped := pause.Wait(ctx); stopped != nil {
			reason := e.explainMissingKind(ctx, spec.Target, lack).Error()
			return p.Patched, about(spec.Target, &WaitError{Goal: "found", Ending: endingOf(ctx), Waited: time.Since(started), Reason: reason})
		}
	}
}

// Unpatch lets go of a patch's fields. An object that is gone, or was made anew, has none of them.
func (e *Engine) Unpatch(ctx context.Context, spec patch.Spec, record patch.Record, mask drift.Mask) error {
	p := &patcher{engine: e, spec: spec, mask: mask, Patched: Patched{Record: record}}
	_, err := e.call(ctx, spec.Target, func(ctx context.Context, target cluster.Target) (object.Object, error) {
		return nil, p.inTurn(ctx, target, p.destroy)
	})
	return err
}

// patcher carries one patch through its attempts.
type patcher struct {
	Patched
	engine *Engine
	target cluster.Target
	spec   patch.Spec
	mask   drift.Mask
	probed object.Object
}

// inTurn reads the object and makes an attempt, until no other write comes between the two.
// Only the context bounds that: somebody else's object may be written many times a second.
func (p *patcher) inTurn(ctx context.Context, target cluster.Target, attempt func(context.Context, patch.Input) error) error {
	p.target = target
	return p.engine.ledger.inTurn(ctx, target.Ref(), func() error {
		pause := cluster.Backoff{Next: 5 * time.Millisecond, Max: 100 * time.Millisecond}
		for {
			live, err := p.engine.cluster.Get(ctx, target)
			if err != nil {
				return err
			}
			p.hide(ctx, live)
			p.Live = live
			others := p.engine.ledger.entry(target.Ref()).patches
			err = attempt(ctx, patch.Input{Spec: p.spec, Record: p.Record, Live: live, Others: others})
			if !cluster.IsStale(err) {
				return err
			}
			if stopped := pause.Wait(ctx); stopped != nil {
				return err
			}
		}
	})
}

func (p *patcher) hide(ctx context.Context, o object.Object) {
	notice.HideIn(ctx, o, p.mask.Secrets(o))
}

func (p *patcher) apply(ctx context.Context, in patch.Input) error {
	in.Probed = p.probe(ctx)
	plan, err := patch.Apply(in)
	if err != nil {
		return err
	}
	if plan.Conflict != nil {
		return &OwnedError{Field: *plan.Conflict}
	}
	err = p.write(ctx, plan)
	if err != nil {
		return err
	}
	if p.spec.Type == patch.ServerSide {
		err = p.writeServerSide(ctx, plan)
	}
	if err != nil {
		return err
	}
	record, altered := plan.Verified(p.Live)
	p.Record = record
	entry := p.engine.ledger.entry(p.target.Ref())
	entry.patches = append(entry.patches, record)
	p.warn(ctx, "The cluster did not keep a part of the patch of ", altered,
		"The API server or an admission webhook changed, dropped or refilled these fields. What it stored counts as patched. "+
			"If that is not what you want, correct the patch:")
	p.warnOfUnrestored(ctx, plan)
	return nil
}

func (p *patcher) destroy(ctx context.Context, in patch.Input) error {
	if in.Record.UID != "" && in.Record.UID != in.Live.UID() {
		return nil
	}
	plan := patch.Destroy(in)
	err := p.write(ctx, plan)
	if err != nil {
		return err
	}
	p.warnOfUnrestored(ctx, plan)
	return nil
}

// probe makes the dry run of a server-side patch, once. If the server refuses it, the write will tell why.
func (p *patcher) probe(ctx context.Context) object.Object {
	if p.spec.Type != patch.ServerSide || p.probed != nil {
		return p.probed
	}
	body := p.spec.Probe(p.Live)
	p.hide(ctx, body)
	options := cluster.Write{Manager: p.spec.Manager, Force: true, DryRun: true}
	probed, err := p.engine.cluster.Patch(ctx, p.target, types.ApplyPatchType, object.JSON(body), options)
	if err != nil {
		notice.Log(ctx, "INFO", "%s: the dry run of its patch failed: %s", p.target.Ref(), err)
		probed = object.Object{}
	}
	p.probed = probed
	return probed
}

// write makes the changes that need a direct write, and then gives up the claims that are over.
func (p *patcher) write(ctx context.Context, plan patch.Plan) error {
	p.hide(ctx, plan.Wanted)
	if plan.Direct {
		err := p.sendDirect(ctx, plan, mergePatch(p.Live, plan.Wanted, p.Live))
		if err != nil {
			return err
		}
	}
	entries, changed := plan.Owners(p.Live)
	if !changed {
		return nil
	}
	return p.sendDirect(ctx, plan, object.Object{"metadata": map[string]any{"managedFields": entries}})
}

// writeServerSide forces the apply: the plan has judged the owners, on the version that it is pinned to.
func (p *patcher) writeServerSide(ctx context.Context, plan patch.Plan) error {
	err := p.send(ctx, plan, types.ApplyPatchType, plan.Body(p.Live))
	if !hasDuplicateKeys(err) {
		return err
	}
	if plan.Direct {
		return nil
	}
	return p.sendDirect(ctx, plan, mergePatch(p.Live, plan.Wanted, p.Live).Content())
}

func (p *patcher) sendDirect(ctx context.Context, plan patch.Plan, changes object.Object) error {
	if len(changes) == 0 {
		return nil
	}
	return p.send(ctx, plan, types.MergePatchType, changes)
}

// send keeps the plan's record from the first write that may have landed. The next attempt would
// otherwise take the patch's own values for those from before it.
func (p *patcher) send(ctx context.Context, plan patch.Plan, kind types.PatchType, body object.Object) error {
	options := cluster.Write{Manager: p.spec.Manager, Strict: true, Force: kind == types.ApplyPatchType}
	result, err := p.engine.patchPinned(ctx, p.target, p.Live, kind, body, options)
	if err == nil || cluster.IsUncertain(err) {
		p.Record = plan.Record
		p.Written = true
	}
	if err != nil {
		return err
	}
	p.Live = result
	return nil
}

func (p *patcher) warnOfUnrestored(ctx context.Context, plan patch.Plan) {
	p.warn(ctx, "Some fields were not restored in ", plan.Unrestored,
		"These fields were already patched when this resource came to them, as after an import, so their earlier values are not known. "+
			"They stay as they are. Set them by hand if they should change:")
}

func (p *patcher) warn(ctx context.Context, summary string, paths []object.Path, detail string) {
	if len(paths) == 0 {
		return
	}
	lines := []string{detail}
	for _, path := range paths[:min(len(paths), drift.MaxLines)] {
		lines = append(lines, path.String())
	}
	if len(paths) > drift.MaxLines {
		lines = append(lines, fmt.Sprintf("and %d more paths", len(paths)-drift.MaxLines))
	}
	notice.Warn(ctx, summary+p.target.Ref().String(), strings.Join(lines, "\n  "))
}
