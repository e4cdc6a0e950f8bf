package legacy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/kubemux/terraform-provider-kubemux/internal/explain"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/amend"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/cluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/engine"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/fields"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/notice"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/visit"
	"github.com/kubemux/terraform-provider-kubemux/internal/settings"
	"github.com/kubemux/terraform-provider-kubemux/legacy/internal/mapper"
)

// patch declares a resource that manages some fields of an object that exists.
type patch struct {
	about string
	// apiVersion and kind are empty where they are arguments.
	apiVersion, kind string
	fields           mapper.Fields
	id               func(ref object.Ref, values mapper.Values) string
	// idFollows names an argument whose change gives the resource a new id.
	idFollows string
	// write, if set, takes the place of fill and collections. It reports whether the new values were written.
	write func(context.Context, *engine.Engine, patchChange) (bool, error)
	// collections says where an object holds the managed fields.
	collections func(body object.Object, values mapper.Values) []amend.Collection
	// fill puts the managed fields into a body.
	fill func(body object.Object, values mapper.Values)
	// read returns the attributes that the live object gives, or nil if the resource is gone.
	read func(live object.Object, values mapper.Values) mapper.Values
	// amend, if set, adds to the resource what the declaration cannot say.
	amend func(*schema.Resource)
}

// patchChange is a create, an update or a destroy of a patch.
type patchChange struct {
	ref object.Ref
	// id and old are from the prior state. A create has neither, and a destroy has no values.
	id          string
	old, values mapper.Values
	record      *patchRecord
}

func (c patchChange) manager() string {
	return cmp.Or(object.Object(c.values).String("field_manager"), object.Object(c.old).String("field_manager"), fields.SharedManager)
}

func (c patchChange) forces() bool { return c.values["force"] == true }

// declare builds the resource.
func (p patch) declare(shared *settings.Shared) *schema.Resource {
	mapping := mapper.Bind(p.fields.And(
		mapper.Attr("field_manager", mapper.Of[string](), mapper.Default(fields.SharedManager), notBlank, mapper.About(
			"The field manager. Where others may use the same name, as with the default, it gets a suffix that is this resource's alone.")),
		mapper.Attr("force", mapper.Of[bool](), mapper.About("Take fields that another manager owns, instead of failing.")),
	), nil)
	if p.write == nil {
		p.write = p.applyPart
	}
	advice := explain.Advice{Force: "force = true"}
	write := connected(shared, advice, func(ctx context.Context, eng *engine.Engine, d *schema.ResourceData) error {
		return p.apply(ctx, eng, d, mapping)
	})
	r := &schema.Resource{
		Description: p.about + " The object must exist, and a destroy removes only these fields.",
		Schema:      mapping.Schema(), CreateContext: write, UpdateContext: write,
		ReadContext: refreshing(shared, func(ctx context.Context, eng *engine.Engine, d *schema.ResourceData) error {
			return p.refresh(ctx, eng, d, mapping.Read(d.Get))
		}),
		DeleteContext: connected(shared, advice, func(ctx context.Context, eng *engine.Engine, d *schema.ResourceData) error {
			return p.release(ctx, eng, d.Id(), mapping.Read(d.Get))
		}),
	}
	if p.amend != nil {
		p.amend(r)
	}
	return r
}

func (p patch) ref(values mapper.Values) object.Ref {
	arguments := object.Object(values)
	named := object.Object(mapper.Block(values, "metadata"))
	ref := object.Ref{
		APIVersion: cmp.Or(p.apiVersion, arguments.String("api_version")), Kind: cmp.Or(p.kind, arguments.String("kind")),
		Namespace: named.String("namespace"), Name: named.String("name"),
	}
	if ref.Kind == "replicationcontroller" {
		// This is how kubernetes_env spells it.
		ref.Kind = "ReplicationController"
	}
	return ref
}

// apply is a create or an update.
func (p patch) apply(ctx context.Context, eng *engine.Engine, d *schema.ResourceData, mapping mapper.Mapping) error {
	// Until the write is made, an error must leave the old values in state.
	keepOldState(d)
	values := mapping.Read(d.Get)
	c := patchChange{ref: p.ref(values), values: values, record: &recordIn(ctx).Patch}
	if !d.IsNewResource() {
		c.id = d.GetRawState().GetAttr("id").AsString()
		c.old = mapping.Read(func(name string) any {
			value, _ := d.GetChange(name)
			return value
		})
	}
	if c.old != nil && !p.ref(c.old).Same(c.ref) {
		// kubernetes_env may turn to another kind without a replacement.
		err := p.release(ctx, eng, c.id, c.old)
		if err != nil {
			return err
		}
		c.old = nil
	}
	written, err := p.write(ctx, eng, c)
	if !written {
		return err
	}
	d.Partial(false)
	if c.id == "" || p.idFollows != "" && d.HasChange(p.idFollows) {
		c.id = p.id(c.ref, values)
	}
	d.SetId(c.id)
	return err
}

func (p patch) applyPart(ctx context.Context, eng *engine.Engine, c patchChange) (bool, error) {
	part := amend.Part{Force: c.forces(), Managers: amend.PartManagers{
		Configured: c.manager(), Last: c.record.Manager, Fresh: amend.NewPartManager(c.manager()),
	}}
	if c.old != nil {
		part.Old = p.body(c.old)
		part.Collections = p.collections(part.Old, c.old)
		part.Managers.Former = cmp.Or(object.Object(c.old).String("field_manager"), fields.SharedManager)
	}
	if c.values != nil {
		part.Desired = p.body(c.values)
		if current := p.collections(part.Desired, c.values); !reflect.DeepEqual(current, part.Collections) {
			part.Collections = append(part.Collections, current...)
		}
	}
	result, err := amend.ApplyPart(ctx, eng, c.ref, part)
	c.record.Manager = cmp.Or(result.Manager, c.record.Manager)
	return result.Written, err
}

func (p patch) body(values mapper.Values) object.Object {
	body := object.Outline(p.ref(values))
	p.fill(body, values)
	return body
}

// release removes the managed fields, if the object is still there.
func (p patch) release(ctx context.Context, eng *engine.Engine, id string, old mapper.Values) error {
	live, err := eng.Metadata(ctx, p.ref(old))
	if live == nil {
		return err
	}
	_, err = p.write(ctx, eng, patchChange{ref: p.ref(old), id: id, old: old, record: &recordIn(ctx).Patch})
	if errors.Is(err, cluster.ErrMissing) {
		return nil
	}
	return err
}

func (p patch) refresh(ctx context.Context, eng *engine.Engine, d *schema.ResourceData, values mapper.Values) error {
	live, err := eng.Refresh(ctx, p.ref(values))
	if err != nil {
		return err
	}
	visit.Saw(ctx, "", live)
	if live == nil && visit.PlaceOf(ctx).Elsewhere() {
		// The apply that fills this cluster makes the object, and must then patch it.
		d.SetId("")
		return nil
	}
	if live == nil {
		notice.Warn(ctx, "Object not found", fmt.Sprintf(
			"%s: the object whose fields this resource manages is gone. Create it again, or remove the resource.", p.ref(values)))
		return nil
	}
	found := p.read(live, values)
	if found == nil {
		d.SetId("")
	}
	return setAll(d, found)
}

// managedKeys returns the entries of a live mapping that state has.
func managedKeys(live object.Object, values mapper.Values, attribute string, keys ...string) map[string]any {
	known := object.Object(values).Map(attribute)
	found := map[string]any{}
	for key, value := range live.Map(keys...) {
		if known[key] != nil {
			found[key] = value
		}
	}
	return found
}
