package packing

import (
	"context"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/kubemux/terraform-provider-kubemux/internal/settings"
	"github.com/kubemux/terraform-provider-kubemux/internal/tfvalue"
)

// setAtRest gives the resource a shortcut with a fixed answer.
func (d *driver) setAtRest(atRest bool) {
	d.server.layouts[fakeType] = Layout{Attribute: "body", Codec: fakeCodec{}, Shortcut: &Shortcut{
		Unchanged:    func(ctx context.Context, _ tfvalue.Attributes) (context.Context, bool) { return ctx, atRest },
		NeedsNoApply: func(context.Context, tfvalue.Attributes) bool { return atRest },
	}}
}

// wantCalls checks how often the framework was asked since the last check.
func (d *driver) wantCalls(want int, when string) {
	d.t.Helper()
	if d.inner.calls != want {
		d.t.Errorf("%s: the framework was asked %d times, want %d", when, d.inner.calls, want)
	}
	d.inner.calls = 0
}

func TestOnlyAnUnchangedResourceIsReadWithoutTheFramework(t *testing.T) {
	d := newDriver(t, settings.StorageAuto)
	d.planAndApply(oldCRD)
	d.wantCalls(2, "created")
	d.setAtRest(true)
	d.read()
	d.wantCalls(0, "unchanged")
	d.wantState(stubOf(oldCRD), oldCRD)
	d.setAtRest(false)
	d.read()
	d.wantCalls(1, "changed")
}

func TestOnlyAPlanOfNoChangeIsRemembered(t *testing.T) {
	d := newDriver(t, settings.StorageAuto)
	d.setAtRest(true)
	planUnchanged := func(bodies ...string) {
		for _, body := range bodies {
			d.body = body
			if planned := bodyOf(d.plan(body).PlannedState); planned != body {
				t.Errorf("planned %q for %q", planned, body)
			}
		}
	}
	d.inner.fail = true
	planUnchanged("a", "b")
	d.wantCalls(2, "refused")
	d.inner.fail = false
	planUnchanged("a", "b", "c")
	d.wantCalls(1, "the same arguments")
	d.plan("edited")
	d.wantCalls(1, "an edited body")
	d.mode = "other"
	planUnchanged("a")
	d.wantCalls(1, "other arguments")
	d.body = stubOf(oldCRD)
	d.plan(oldCRD)
	d.wantCalls(1, "a body to restore")
	d.setAtRest(false)
	planUnchanged("a")
	d.wantCalls(1, "not at rest")
}

func TestOnlyAValidConfigIsRemembered(t *testing.T) {
	d := newDriver(t, settings.StorageAuto)
	validate := func(mode string, bodies ...string) {
		for _, body := range bodies {
			request := &tfprotov6.ValidateResourceConfigRequest{TypeName: fakeType, Config: resourceWith(body, mode)}
			_, err := d.server.ValidateResourceConfig(t.Context(), request)
			d.must(err)
		}
	}
	validate("good", "a", "b")
	d.wantCalls(1, "valid")
	d.inner.fail = true
	validate("bad", "a", "b")
	d.wantCalls(2, "invalid")
}
