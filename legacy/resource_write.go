package legacy

import (
	"cmp"
	"context"
	"errors"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/cluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/engine"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/wait"
	"github.com/kubemux/terraform-provider-kubemux/legacy/internal/mapper"
)

// changeOf turns values into the bodies that the engine needs.
func (t typed) changeOf(ctx context.Context, ref object.Ref, old, values mapper.Values, config cty.Value) *change {
	if old != nil {
		values = withoutRemoved(ctx, t.mapping.Realign(old, values, config))
	}
	c := &change{old: old, values: values, config: config, previous: t.mapping.Expand(old), desired: t.mapping.Expand(values)}
	for _, body := range []object.Object{c.previous, c.desired} {
		body["apiVersion"] = ref.APIVersion
		body["kind"] = ref.Kind
	}
	c.inheritNonRoot()
	if t.send != nil {
		t.send(c)
	}
	return c
}

func (t typed) create(ctx context.Context, eng *engine.Engine, d *schema.ResourceData) error {
	values := t.mapping.Read(d.Get)
	ref, err := t.locate(ctx, eng, "", values)
	if err != nil {
		return err
	}
	c := t.changeOf(ctx, ref, nil, values, d.GetRawConfig())
	live, err := t.createOrAdopt(ctx, eng, c)
	if live == nil {
		keepGeneratedName(d, c.desired, err)
		return errors.Join(err, t.putBack(ctx, eng, d, c))
	}
	d.SetId(idOf(live.Ref()))
	recordIn(ctx).noteRewrites(ctx, c, live)
	if err := t.finish(ctx, eng, d, live, c.values, true); err != nil {
		return err
	}
	if t.created == nil {
		return nil
	}
	return t.created(ctx, eng, live, c.values)
}

// putBack follows a create that has failed. What it restores belongs in state, or the next apply would find it in its way.
func (t typed) putBack(ctx context.Context, eng *engine.Engine, d *schema.ResourceData, c *change) error {
	restored := eng.PutBack(ctx, c.desired.Ref())
	if restored == nil {
		return nil
	}
	d.SetId(idOf(restored.Ref()))
	return t.finish(ctx, eng, d, restored, c.values, false)
}

// keepGeneratedName puts into state an object whose create may have landed. The next run would otherwise
// draw another name, and leave this one behind. Its refresh finds out whether the object exists.
func keepGeneratedName(d *schema.ResourceData, desired object.Object, failure error) {
	named, isNamed := errors.AsType[*cluster.ObjectError](failure)
	if isNamed && desired.Ref().Name == "" && cluster.IsUncertain(failure) {
		d.SetId(idOf(named.Ref))
	}
}

func (t typed) createOrAdopt(ctx context.Context, eng *engine.Engine, c *change) (object.Object, error) {
	if !t.adopts {
		return eng.Create(ctx, c.desired)
	}
	if _, err := wait.On(eng).ForName(ctx, c.desired.Ref(), exists); err != nil {
		return nil, err
	}
	return eng.Modify(ctx, c.desired.Ref(), c.edit)
}

func (t typed) update(ctx context.Context, eng *engine.Engine, d *schema.ResourceData) error {
	// Until the write is made, an error must leave the old values in state.
	keepOldState(d)
	old := t.mapping.Read(func(name string) any {
		value, _ := d.GetChange(name)
		return value
	})
	values := t.mapping.Read(d.Get)
	t.configureWaits(d, values)
	ref, err := t.locate(ctx, eng, d.Id(), values)
	if err != nil {
		return err
	}
	t.takeEmptied(values, d.GetRawPlan())
	c := t.changeOf(ctx, ref, old, values, d.GetRawConfig())
	live, err := eng.ModifyToward(ctx, ref, c.desired, c.edit)
	if err != nil {
		return err
	}
	d.Partial(false)
	recordIn(ctx).noteRewrites(ctx, c, live)
	return t.finish(ctx, eng, d, live, c.values, t.waitsOnUpdate != nil && t.waitsOnUpdate(old, c.values))
}

// finish waits, and stores the object whether or not the wait succeeds.
func (t typed) finish(ctx context.Context, eng *engine.Engine, d *schema.ResourceData, live object.Object, values mapper.Values, waits bool) error {
	var err error
	if waits && t.ready != nil {
		live, err = wait.On(eng).For(ctx, live, t.ready(values))
	}
	for _, name := range []string{"wait_for_rollout", "wait_for_completion"} {
		if err != nil && values[name] == true {
			// The object has its new values, so only this makes the next plan an update, which waits again.
			values[name] = false
		}
	}
	return cmp.Or(t.setIdentity(d), t.store(ctx, d, live, values), err)
}

func (t typed) delete(ctx context.Context, eng *engine.Engine, d *schema.ResourceData) error {
	ref, err := t.locate(ctx, eng, d.Id(), t.mapping.Read(d.Get))
	if err != nil {
		return err
	}
	options := engine.DeleteOptions{Wait: t.waitsGone}
	options.UID, _ = d.Get("metadata.0.uid").(string)
	annotations, _ := d.Get("metadata.0.annotations").(map[string]any)
	options.TakenOver = new(object.Object(annotations).String(object.TakenOver))
	if t.foreground {
		options.Propagation = "Foreground"
	}
	return eng.Delete(ctx, ref, options)
}
