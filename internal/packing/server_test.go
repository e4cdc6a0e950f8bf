package packing

import (
	"bytes"
	"errors"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/internal/packing/blob"
	"github.com/kubemux/terraform-provider-kubemux/internal/settings"
	"github.com/kubemux/terraform-provider-kubemux/internal/tfvalue"
)

const (
	oldCRD   = "large crd 1"
	newCRD   = "large crd 2"
	largeMap = "large config map"
	small    = "small"
)

func TestEachStorageModeKeepsWhatItPromises(t *testing.T) {
	for _, test := range []struct {
		storage      settings.Storage
		body, stored string
		bodies       []string
	}{
		{settings.StorageAuto, oldCRD, stubOf(oldCRD), []string{oldCRD}},
		{settings.StorageAuto, largeMap, largeMap, nil},
		{settings.StoragePacked, largeMap, stubOf(largeMap), []string{largeMap}},
		{settings.StoragePacked, small, small, nil},
		{settings.StorageHash, largeMap, stubOf(largeMap), nil},
		{settings.StorageFull, oldCRD, oldCRD, nil},
	} {
		t.Run(string(test.storage)+" "+test.body, func(t *testing.T) {
			d := newDriver(t, test.storage)
			d.planAndApply(test.body)
			if d.inner.applied != test.body {
				t.Errorf("applied %q", d.inner.applied)
			}
			d.wantState(test.stored, test.bodies...)
			if messages := d.read(); messages != "" {
				t.Errorf("the refresh says %q", messages)
			}
			d.wantState(test.stored, test.bodies...)
		})
	}
}

func TestOnlyThePlanOfANewStubSetsTheLegacyFlag(t *testing.T) {
	for name, test := range map[string]struct {
		prior, config, planned string
		fail, flag             bool
	}{
		"a large body is created":         {config: oldCRD, planned: stubOf(oldCRD), flag: true},
		"a large body changes":            {prior: stubOf(oldCRD), config: newCRD, planned: stubOf(newCRD), flag: true},
		"a large body stays":              {prior: stubOf(oldCRD), config: oldCRD, planned: stubOf(oldCRD)},
		"a body that is not packed stays": {prior: oldCRD, config: oldCRD, planned: oldCRD},
		"a large body becomes small":      {prior: stubOf(oldCRD), config: small, planned: small},
		"a large body is destroyed":       {prior: stubOf(oldCRD)},
		"the plan fails":                  {config: oldCRD, planned: stubOf(oldCRD), fail: true},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDriver(t, settings.StorageAuto)
			d.body = test.prior
			d.inner.fail = test.fail
			plan := d.plan(test.config)
			if got := bodyOf(plan.PlannedState); got != test.planned {
				t.Errorf("planned %q, want %q", got, test.planned)
			}
			//nolint:staticcheck // The flag is what is tested.
			if flag := plan.UnsafeToUseLegacyTypeSystem; flag != test.flag {
				t.Errorf("the flag is %t", flag)
			}
		})
	}
}

func TestAnUpdateKeepsOnlyTheNewBody(t *testing.T) {
	d := newDriver(t, settings.StorageAuto)
	d.planAndApply(oldCRD)
	d.planAndApply(newCRD)
	d.wantState(stubOf(newCRD), newCRD)
}

func TestAFailedUpdateKeepsTheOldBody(t *testing.T) {
	d := newDriver(t, settings.StorageAuto)
	d.planAndApply(oldCRD)
	d.inner.fail = true
	response := d.planAndApply(newCRD)
	if body := bodyOf(response.NewState); body != "" {
		t.Errorf("the new state holds %q. Only null makes Terraform keep the old sensitive paths", body)
	}
	d.wantState(stubOf(oldCRD), oldCRD)
}

func TestUnderIgnoreChangesThePlannedBodyIsApplied(t *testing.T) {
	d := newDriver(t, settings.StorageAuto)
	d.planAndApply(oldCRD)
	d.inner.applied = ""
	// Terraform gives the plan the stub as its config, and the apply the ignored body.
	d.apply(d.plan(stubOf(oldCRD)), newCRD)
	if d.inner.applied != oldCRD {
		t.Errorf("applied %q", d.inner.applied)
	}
	d.wantState(stubOf(oldCRD), oldCRD)
}

func TestARefreshFollowsAChangeOfStorageMode(t *testing.T) {
	d := newDriver(t, settings.StorageFull)
	d.planAndApply(oldCRD)

	d.setStorage(settings.StorageAuto)
	if messages := d.read(); messages != "A large body is now packed in state" {
		t.Errorf("the refresh says %q", messages)
	}
	d.wantState(stubOf(oldCRD), oldCRD)

	d.setStorage(settings.StorageFull)
	d.read()
	d.wantState(oldCRD)

	d.setStorage(settings.StorageHash)
	d.read()
	d.wantState(stubOf(oldCRD))

	d.setStorage(settings.StorageFull)
	d.read()
	d.wantState(stubOf(oldCRD))
}

func TestADamagedBodyIsDroppedAndRestoredFromTheConfig(t *testing.T) {
	_, other, err := blob.Pack([]byte(newCRD))
	if err != nil {
		t.Fatal(err)
	}
	for name, damaged := range map[string][]byte{
		"not a blob":     []byte(`"text"`),
		"a bad checksum": []byte(`{"format":1,"size":3,"chunks":[{"crc32":1,"data":"YWJj"}]}`),
		"another body":   object.JSON(other),
	} {
		t.Run(name, func(t *testing.T) {
			d := newDriver(t, settings.StorageAuto)
			d.planAndApply(oldCRD)
			d.setBlob(oldCRD, damaged)
			if messages := d.read(); messages != "A packed body is missing or damaged" {
				t.Errorf("the refresh says %q", messages)
			}
			d.wantState(stubOf(oldCRD))
			d.planAndApply(oldCRD)
			if !d.inner.repairable {
				t.Error("the plan was not told that the config has the body")
			}
			d.wantState(stubOf(oldCRD), oldCRD)
		})
	}
}

func TestAStubWithoutItsBodyDoesNotExpand(t *testing.T) {
	_, err := newDriver(t, settings.StorageAuto).exchange().Expand(tfvalue.Text(stubOf(oldCRD)))
	if !errors.Is(err, object.ErrNoBody) {
		t.Errorf("got %v", err)
	}
}

func TestABodyInANewerFormatStopsTheRefresh(t *testing.T) {
	d := newDriver(t, settings.StorageAuto)
	d.planAndApply(oldCRD)
	d.setBlob(oldCRD, []byte(`{"format":2}`))
	if messages := d.read(); !strings.Contains(messages, "newer kubemux (format 2). Upgrade the provider") {
		t.Errorf("the refresh says %q", messages)
	}
}

func TestPrivateStateInANewerFormatStopsEveryRequest(t *testing.T) {
	const newer = `{"kubemux":{"format":2}}`
	d := newDriver(t, settings.StorageAuto)
	d.body = small
	d.private = []byte(newer)
	if messages := d.read(); !strings.Contains(messages, "in format 2, from a newer kubemux") {
		t.Errorf("the refresh says %q", messages)
	}
	if !Failed(d.plan(oldCRD).Diagnostics) {
		t.Error("the plan went on")
	}
	plan := &tfprotov6.PlanResourceChangeResponse{PlannedState: resourceWith(oldCRD, ""), PlannedPrivate: d.private}
	if !Failed(d.apply(plan, oldCRD).Diagnostics) {
		t.Error("the apply went on")
	}
	if d.inner.calls != 0 || d.body != small || string(d.private) != newer {
		t.Errorf("after %d calls, state holds %q and %s", d.inner.calls, d.body, d.private)
	}
}

func TestTheFrameworkSeesOnlyItsOwnPrivateState(t *testing.T) {
	for _, test := range []struct {
		private, shown string
		foreign        bool
	}{
		{private: `{"schema_version":"1"}`, foreign: true},
		{private: "\x81\xa8IsImport\xc3", foreign: true},
		{private: `{"kubemux":{"format":1}}`},
		{private: `{".import_before_read":"dHJ1ZQ==","kubemux":{"format":1}}`, shown: `{".import_before_read":"dHJ1ZQ=="}`},
	} {
		d := newDriver(t, settings.StorageAuto)
		d.body = small
		d.private = []byte(test.private)
		if foreign := d.exchange().Foreign(); foreign != test.foreign {
			t.Errorf("%q: Foreign is %t", test.private, foreign)
		}
		d.read()
		if string(d.inner.private) != test.shown {
			t.Errorf("%q: the framework saw %q", test.private, d.inner.private)
		}
		if d.exchange().Foreign() {
			t.Errorf("%q: still foreign after a refresh", test.private)
		}
	}
}

func TestTheRecordSurvivesEveryRequest(t *testing.T) {
	d := newDriver(t, settings.StorageAuto)
	x := d.exchange()
	x.SetRecord("kept")
	d.private = x.encode(nil)
	d.planAndApply(oldCRD)
	d.read()
	var record string
	d.exchange().Record(&record)
	if record != "kept" {
		t.Errorf("got %q", record)
	}
}

func TestADynamicAttributePassesTheFrameworkAsAHandle(t *testing.T) {
	d := newDriver(t, settings.StorageAuto)
	d.server.layouts[fakeType] = Layout{Attribute: "body", Codec: fakeCodec{}, Dynamic: []string{"body"}}
	state := tfvalue.Attributes{}
	state.Set("body", true, tfvalue.FromFree(map[string]any{"spec": []any{"deep"}}))
	response, err := d.server.ReadResource(t.Context(), &tfprotov6.ReadResourceRequest{
		TypeName: fakeType, CurrentState: &tfprotov6.DynamicValue{MsgPack: state.Join()},
	})
	d.must(err)
	if bytes.Contains(d.inner.state.MsgPack, []byte("deep")) {
		t.Error("the framework saw the value")
	}
	if !bytes.Equal(response.NewState.MsgPack, state.Join()) {
		t.Errorf("the state came back as %q", response.NewState.MsgPack)
	}
}
