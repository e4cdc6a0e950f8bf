package packing

import (
	"context"
	"encoding/json"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/kubemux/terraform-provider-kubemux/internal/settings"
)

func (f *fakeInner) UpgradeResourceState(_ context.Context, request *tfprotov6.UpgradeResourceStateRequest) (*tfprotov6.UpgradeResourceStateResponse, error) {
	var state State
	err := json.Unmarshal(request.RawState.JSON, &state)
	return &tfprotov6.UpgradeResourceStateResponse{UpgradedState: resourceWith(state.Text("body"), ""), Diagnostics: f.answer()}, err
}

// newUpgradingDriver has a resource at version 1, whose body was called content at version 0.
func newUpgradingDriver(t *testing.T) *driver {
	d := newDriver(t, settings.StorageAuto)
	upgrade := func(_ *Exchange, version int64, state State) error {
		if version == 0 {
			state["body"] = state["content"]
		}
		return nil
	}
	d.server.layouts[fakeType] = Layout{Version: 1, Attribute: "body", Codec: fakeCodec{}, Upgrade: upgrade}
	return d
}

func TestAnOldStateIsUpgradedBeforeTheFrameworkReadsIt(t *testing.T) {
	d := newUpgradingDriver(t)
	response, err := d.server.UpgradeResourceState(t.Context(), &tfprotov6.UpgradeResourceStateRequest{
		TypeName: fakeType, RawState: &tfprotov6.RawState{JSON: []byte(`{"content":"small"}`)},
	})
	d.must(err)
	if got := bodyOf(response.UpgradedState); got != small {
		t.Errorf("got %q", got)
	}
}

func TestAStateFromBeforeJSONIsRefused(t *testing.T) {
	d := newUpgradingDriver(t)
	response, err := d.server.UpgradeResourceState(t.Context(), &tfprotov6.UpgradeResourceStateRequest{
		TypeName: fakeType, RawState: &tfprotov6.RawState{Flatmap: map[string]string{"content": small}},
	})
	d.must(err)
	if !Failed(response.Diagnostics) || !strings.Contains(response.Diagnostics[0].Detail, "Terraform 0.12") {
		t.Errorf("got %v", response.Diagnostics)
	}
}

func TestAMoveCarriesTheBodyOnlyWithinOneType(t *testing.T) {
	d := newUpgradingDriver(t)
	d.planAndApply(oldCRD)
	moveFrom := func(sourceType string) *tfprotov6.MoveResourceStateResponse {
		response, err := d.server.MoveResourceState(t.Context(), &tfprotov6.MoveResourceStateRequest{
			SourceTypeName: sourceType, TargetTypeName: fakeType, SourceSchemaVersion: 1, SourcePrivate: d.private,
			SourceState: &tfprotov6.RawState{JSON: []byte(`{"body":"` + d.body + `"}`)},
		})
		d.must(err)
		return response
	}
	if !Failed(moveFrom("other").Diagnostics) {
		t.Error("a type without a Move took over from another")
	}
	moved := moveFrom(fakeType)
	d.body = bodyOf(moved.TargetState)
	d.private = moved.TargetPrivate
	d.wantState(stubOf(oldCRD), oldCRD)
}
