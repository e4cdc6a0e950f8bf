package legacy

import (
	"context"

	"github.com/hashicorp/go-cty/cty/msgpack"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/engine"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/fields"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/track"
	"github.com/kubemux/terraform-provider-kubemux/internal/settings"
)

// dryRun sends a planned create or update to the server, if all values are known. The successor of a replaced
// object must be accepted. Any other change is sent only if the provider block asks for that, and a refusal is a warning.
func (t typed) dryRun(ctx context.Context, declared *schema.Resource, request *tfprotov5.PlanResourceChangeRequest, planned *tfprotov5.DynamicValue) error {
	ref, named := t.refIn(planned)
	isSuccessor := isNull(request.PriorState) && named && !t.adopts && t.shared.Planned().Frees(ref)
	if !isSuccessor && !t.shared.DryRun() || t.shared.Unknown() {
		return nil
	}
	valueType := declared.CoreConfigSchema().ImpliedType()
	config, err := msgpack.Unmarshal(request.Config.MsgPack, valueType)
	if err != nil || !config.IsWhollyKnown() {
		return err
	}
	old, err := t.valuesOf(declared, request.PriorState, valueType)
	if err != nil {
		return err
	}
	values, err := t.valuesOf(declared, planned, valueType)
	if err != nil {
		return err
	}
	c := t.changeOf(ctx, t.refOf(""), old, values, config)
	fields.HideSecrets(ctx, c.desired)
	fields.HideSecrets(ctx, c.previous)
	if isSuccessor {
		err = t.checkReplacement(ctx, c)
	}
	if err != nil || !t.shared.DryRun() {
		return err
	}
	track.WarnOfRefusal(ctx, c.desired.Ref(), func(ctx context.Context) error {
		eng, err := t.shared.Engine(settings.Typed)
		if err != nil {
			return err
		}
		return t.try(ctx, eng, c)
	})
	return nil
}

func (t typed) checkReplacement(ctx context.Context, c *change) error {
	eng, err := t.shared.Engine(settings.Typed)
	if err != nil {
		return nil //nolint:nilerr // A plan may do without a connection.
	}
	ref, err := t.locate(ctx, eng, "", c.values)
	if err != nil {
		return err
	}
	c.desired["apiVersion"] = ref.APIVersion
	return eng.CheckReplacement(ctx, c.desired)
}

func (t typed) try(ctx context.Context, eng *engine.Engine, c *change) error {
	ref, err := t.locate(ctx, eng, "", c.values)
	if err != nil {
		return err
	}
	c.previous["apiVersion"] = ref.APIVersion
	c.desired["apiVersion"] = ref.APIVersion
	if c.old == nil && !t.adopts {
		// The plan of a create does not say whether it is half of a replacement.
		return eng.DryRunAnew(ctx, c.desired)
	}
	live, err := eng.Get(ctx, c.desired.Ref())
	if err != nil || live == nil {
		return err
	}
	return eng.PreviewModify(ctx, live, c.edit)
}
