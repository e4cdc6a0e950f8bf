package amend

import (
	"context"
	"errors"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/cluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/describe"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/engine"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/fields"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/notice"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/patch"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/wait"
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
func Patch(ctx context.Context, eng *engine.Engine, spec patch.Spec, record patch.Record, mask fields.Mask) (Patched, error) {
	p := &patcher{engine: eng, spec: spec, mask: mask, Patched: Patched{Record: record}}
	started := time.Now()
	pause := cluster.PollPause()
	var lack error
	for {
		target, err := eng.Locate(ctx, spec.Target)
		if err == nil {
			err = p.inTurn(ctx, target, p.apply)
		}
		switch {
		case cluster.LacksKind(err):
			eng.Cluster().Forget()
			lack = &cluster.KindError{APIVersion: spec.Target.APIVersion, Kind: spec.Target.Kind}
		case cluster.IsNotFound(err), cluster.IsNamespaceMissing(err):
			lack = cluster.ErrMissing
		case lack != nil && errors.Is(err, context.DeadlineExceeded) && !p.Written:
			// The time ran out in the middle of an attempt. What was lacking is still the cause.
		default:
			return p.Patched, cluster.About(spec.Target, err)
		}
		notice.Log(ctx, "INFO", "%s: waiting to patch it: %s", spec.Target, lack)
		if stopped := pause.Wait(ctx); stopped != nil {
			reason := eng.Cluster().ExplainMissingKind(ctx, spec.Target, lack).Error()
			return p.Patched, cluster.About(spec.Target, &wait.Error{Goal: "found", Ending: wait.EndingOf(ctx), Waited: time.Since(started), Reason: reason})
		}
	}
}

// Unpatch lets go of a patch's fields. An object that is gone, or was made anew, has none of them.
func Unpatch(ctx context.Context, eng *engine.Engine, spec patch.Spec, record patch.Record, mask fields.Mask) error {
	p := &patcher{engine: eng, spec: spec, mask: mask, Patched: Patched{Record: record}}
	_, err := eng.Call(ctx, spec.Target, func(ctx context.Context, target cluster.Target) (object.Object, error) {
		return nil, p.inTurn(ctx, target, p.destroy)
	})
	return err
}

// patcher carries one patch through its attempts.
type patcher struct {
	Patched
	engine *engine.Engine
	target cluster.Target
	spec   patch.Spec
	mask   fields.Mask
	probed object.Object
}

// inTurn makes attempts on fresh readings of the object.
func (p *patcher) inTurn(ctx context.Context, target cluster.Target, attempt func(context.Context) error) error {
	p.target = target
	return p.engine.Rewrite(ctx, target, p.engine.Cluster().Get, func(live object.Object) error {
		p.mask.Hide(ctx, live)
		p.Live = live
		return attempt(ctx)
	})
}

func (p *patcher) input() patch.Input {
	others := *p.engine.Ledger().Patches(p.target.Ref())
	return patch.Input{Spec: p.spec, Record: p.Record, Live: p.Live, Others: others, Controllers: p.engine.Managers().Controllers}
}

func (p *patcher) declare(ctx context.Context, writes bool) error {
	live, err := declare(ctx, p.engine, p.target, p.Live, p.spec.Manager, writes)
	if err == nil {
		p.Live = live
	}
	return err
}

func (p *patcher) apply(ctx context.Context) error {
	err := p.declare(ctx, true)
	if err != nil {
		return err
	}
	in := p.input()
	in.Probed = p.probe(ctx)
	plan, err := patch.Apply(in)
	if err != nil {
		return err
	}
	if plan.Conflict != nil {
		return &engine.OwnedError{Field: *plan.Conflict}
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
	applied := p.engine.Ledger().Patches(p.target.Ref())
	*applied = append(*applied, record)
	p.warn(ctx, "The cluster did not keep a part of the patch of ", altered,
		"The API server or an admission webhook changed, dropped or refilled these fields. What it stored counts as patched. "+
			"If that is not what you want, correct the patch:")
	p.warnOfUnrestored(ctx, plan)
	return nil
}

func (p *patcher) destroy(ctx context.Context) error {
	if p.Record.UID != "" && !p.Record.IsOf(p.Live) {
		return nil
	}
	plan := patch.Destroy(p.input())
	err := p.write(ctx, plan)
	if err != nil {
		return err
	}
	p.warnOfUnrestored(ctx, plan)
	return p.declare(ctx, false)
}

// probe makes the dry run of a server-side patch, once. If the server refuses it, the write will tell why.
func (p *patcher) probe(ctx context.Context) object.Object {
	if p.spec.Type != patch.ServerSide || p.probed != nil {
		return p.probed
	}
	body := p.spec.Probe(p.Live)
	p.mask.Hide(ctx, body)
	options := cluster.Write{Manager: p.spec.Manager, Force: true, DryRun: true}
	probed, err := p.engine.Cluster().Patch(ctx, p.target, types.ApplyPatchType, object.JSON(body), options)
	if err != nil {
		notice.Log(ctx, "INFO", "%s: the dry run of its patch failed: %s", p.target.Ref(), err)
		probed = object.Object{}
	}
	p.probed = probed
	return probed
}

// write makes the changes that need a direct write, and then gives up the claims that are over.
func (p *patcher) write(ctx context.Context, plan patch.Plan) error {
	p.mask.Hide(ctx, plan.Wanted)
	if plan.Direct {
		err := p.sendDirect(ctx, plan, object.MergePatch(p.Live, plan.Wanted))
		if err != nil {
			return err
		}
	}
	return p.sendDirect(ctx, plan, object.MergePatch(p.Live, plan.WithOwners(p.Live)))
}

// writeServerSide forces the apply: the plan has judged the owners, on the version that it is pinned to.
func (p *patcher) writeServerSide(ctx context.Context, plan patch.Plan) error {
	err := p.send(ctx, plan, types.ApplyPatchType, plan.Body(p.Live))
	if !cluster.HasDuplicateKeys(err) {
		return err
	}
	if plan.Direct {
		return nil
	}
	return p.sendDirect(ctx, plan, object.MergePatch(p.Live, plan.Wanted).Content())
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
	result, err := p.engine.PatchPinned(ctx, p.target, p.Live, kind, body, options)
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
	names := make([]string, len(paths))
	for i, path := range paths {
		names[i] = path.String()
	}
	lines := append([]string{detail}, describe.AtMost(names)...)
	notice.Warn(ctx, summary+p.target.Ref().String(), strings.Join(lines, "\n  "))
}
