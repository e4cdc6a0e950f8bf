package packing

import (
	"context"
	"encoding/json"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/vmihailenco/msgpack/v5/msgpcode"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/notice"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/internal/settings"
	"github.com/kubemux/terraform-provider-kubemux/internal/tfvalue"
)

const fakeType = "fake"

// fakeCodec packs a string that starts with "large". Under auto, only one that starts with "large crd".
type fakeCodec struct{}

func (fakeCodec) Pack(value, _ tfvalue.Value, storage settings.Storage, keep func([]byte) object.Digest) tfvalue.Value {
	if !strings.HasPrefix(value.Text, "large") || !storage.Packs(strings.HasPrefix(value.Text, "large crd")) {
		return value
	}
	return tfvalue.Text(keep([]byte(value.Text)).Marker())
}

func (fakeCodec) Unpack(stub tfvalue.Value, find func(object.Digest) ([]byte, error)) (tfvalue.Value, error) {
	digest, packed := object.ParseMarker(stub.Text)
	if !packed {
		return stub, nil
	}
	body, err := find(digest)
	return tfvalue.Text(string(body)), err
}

func (fakeCodec) Digests(value tfvalue.Value) []object.Digest { return object.Markers(value.Text) }

func (fakeCodec) Keeps(_ tfvalue.Value, storage settings.Storage) bool { return storage.Packs(true) }

func stubOf(body string) string { return object.Sum([]byte(body)).Marker() }

// fakeInner stands for the framework and a resource whose attributes are body and mode.
type fakeInner struct {
	Inner
	fail  bool
	calls int
	// What the last request showed it.
	applied    string
	repairable bool
	private    []byte
	state      *tfprotov6.DynamicValue
}

func (f *fakeInner) answer() []*tfprotov6.Diagnostic {
	f.calls++
	if !f.fail {
		return nil
	}
	return []*tfprotov6.Diagnostic{{Severity: tfprotov6.DiagnosticSeverityError, Summary: "Refused"}}
}

func (f *fakeInner) ValidateResourceConfig(context.Context, *tfprotov6.ValidateResourceConfigRequest) (*tfprotov6.ValidateResourceConfigResponse, error) {
	return &tfprotov6.ValidateResourceConfigResponse{Diagnostics: f.answer()}, nil
}

func (f *fakeInner) ReadResource(_ context.Context, request *tfprotov6.ReadResourceRequest) (*tfprotov6.ReadResourceResponse, error) {
	f.private = request.Private
	f.state = request.CurrentState
	return &tfprotov6.ReadResourceResponse{NewState: request.CurrentState, Private: request.Private, Diagnostics: f.answer()}, nil
}

func (f *fakeInner) PlanResourceChange(ctx context.Context, request *tfprotov6.PlanResourceChangeRequest) (*tfprotov6.PlanResourceChangeResponse, error) {
	f.repairable = From(ctx).Repairable(tfvalue.Text(bodyOf(request.PriorState)))
	return &tfprotov6.PlanResourceChangeResponse{PlannedState: request.ProposedNewState, Diagnostics: f.answer()}, nil
}

func (f *fakeInner) ApplyResourceChange(ctx context.Context, request *tfprotov6.ApplyResourceChangeRequest) (*tfprotov6.ApplyResourceChangeResponse, error) {
	if f.fail {
		return &tfprotov6.ApplyResourceChangeResponse{NewState: request.PriorState, Diagnostics: f.answer()}, nil
	}
	body, err := From(ctx).Expand(tfvalue.Text(bodyOf(request.PlannedState)))
	f.applied = body.Text
	return &tfprotov6.ApplyResourceChangeResponse{NewState: request.PlannedState, Diagnostics: f.answer()}, err
}

// resourceWith returns a resource's value on the wire. Without a body it is null.
func resourceWith(body, mode string) *tfprotov6.DynamicValue {
	if body == "" {
		return &tfprotov6.DynamicValue{MsgPack: []byte{msgpcode.Nil}}
	}
	attributes := tfvalue.Attributes{}
	attributes.Set("body", false, tfvalue.Text(body))
	attributes.Set("mode", false, tfvalue.Text(mode))
	return &tfprotov6.DynamicValue{MsgPack: attributes.Join()}
}

// bodyOf returns "" for a value that is null or cannot be read.
func bodyOf(value *tfprotov6.DynamicValue) string {
	attributes, _ := tfvalue.SplitAttributes(value.MsgPack)
	return tfvalue.StoredString(attributes, "body").ValueString()
}

// driver plays Terraform's part for one resource, and holds its state.
type driver struct {
	t      *testing.T
	inner  *fakeInner
	server Server
	// mode is an argument beside the body, in both config and state.
	mode    string
	body    string
	private []byte
}

func newDriver(t *testing.T, storage settings.Storage) *driver {
	d := &driver{t: t, inner: &fakeInner{}}
	d.server = NewServer(d.inner, &settings.Shared{}, map[string]Layout{fakeType: {Attribute: "body", Codec: fakeCodec{}}})
	d.setStorage(storage)
	return d
}

func (d *driver) must(err error) {
	d.t.Helper()
	if err != nil {
		d.t.Fatal(err)
	}
}

func (d *driver) setStorage(storage settings.Storage) {
	d.must(d.server.shared.Configure(settings.Block{StateStorage: new(string(storage))}))
}

func (d *driver) plan(config string) *tfprotov6.PlanResourceChangeResponse {
	d.t.Helper()
	response, err := d.server.PlanResourceChange(d.t.Context(), &tfprotov6.PlanResourceChangeRequest{
		TypeName: fakeType, PriorState: resourceWith(d.body, d.mode), PriorPrivate: d.private,
		Config: resourceWith(config, d.mode), ProposedNewState: resourceWith(config, d.mode),
	})
	d.must(err)
	return response
}

// apply keeps the prior body if a failure returns null, as Terraform does.
func (d *driver) apply(plan *tfprotov6.PlanResourceChangeResponse, config string) *tfprotov6.ApplyResourceChangeResponse {
	d.t.Helper()
	response, err := d.server.ApplyResourceChange(d.t.Context(), &tfprotov6.ApplyResourceChangeRequest{
		TypeName: fakeType, PriorState: resourceWith(d.body, d.mode), Config: resourceWith(config, d.mode),
		PlannedState: plan.PlannedState, PlannedPrivate: plan.PlannedPrivate,
	})
	d.must(err)
	d.private = response.Private
	if body := bodyOf(response.NewState); body != "" {
		d.body = body
	}
	return response
}

func (d *driver) planAndApply(config string) *tfprotov6.ApplyResourceChangeResponse {
	d.t.Helper()
	return d.apply(d.plan(config), config)
}

// read returns the summaries of the warnings and the details of the errors, a line each.
func (d *driver) read() string {
	d.t.Helper()
	ctx, board := notice.Open(d.t.Context())
	response, err := d.server.ReadResource(ctx, &tfprotov6.ReadResourceRequest{
		TypeName: fakeType, CurrentState: resourceWith(d.body, d.mode), Private: d.private,
	})
	d.must(err)
	var messages []string
	for _, warning := range board.Warnings() {
		messages = append(messages, warning.Summary)
	}
	for _, diagnostic := range response.Diagnostics {
		messages = append(messages, diagnostic.Detail)
	}
	if !Failed(response.Diagnostics) {
		d.body = bodyOf(response.NewState)
		d.private = response.Private
	}
	return strings.Join(messages, "\n")
}

func (d *driver) exchange() *Exchange {
	d.t.Helper()
	x, err := NewExchange(d.server.layouts[fakeType], settings.StorageAuto, d.private)
	d.must(err)
	return x
}

// setBlob overwrites what private state holds for a body.
func (d *driver) setBlob(body string, blob json.RawMessage) {
	x := d.exchange()
	x.private.Bodies[object.Sum([]byte(body))] = blob
	d.private = x.encode(nil)
}

// wantState checks the attribute, and that private state holds these bodies, whole, and no others.
func (d *driver) wantState(attribute string, bodies ...string) {
	d.t.Helper()
	if d.body != attribute {
		d.t.Errorf("state holds %q, want %q", d.body, attribute)
	}
	x := d.exchange()
	if len(x.private.Bodies) != len(bodies) {
		d.t.Errorf("private state holds %d bodies, want %d", len(x.private.Bodies), len(bodies))
	}
	for _, body := range bodies {
		got, err := x.Expand(tfvalue.Text(stubOf(body)))
		if err != nil || got.Text != body {
			d.t.Errorf("%q unpacks to %q, with error %v", body, got.Text, err)
		}
	}
}
