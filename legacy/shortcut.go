package legacy

import (
	"bytes"
	"context"
	"maps"
	"time"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/terraform"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/engine"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/visit"
	"github.com/kubemux/terraform-provider-kubemux/internal/settings"
)

// shortcut lets the requests about an object at rest pass by the SDK, which rebuilds the type's
// schema several times for each. It remembers nothing, and judges each request by today's schema,
// settings and live object. It gives only the answers "valid" and "as it was". Any doubt goes to the SDK.
type shortcut struct {
	tfprotov5.ProviderServer
	typed    *typed
	declared *schema.Resource
	// attributes are the declared ones and id. The timeouts block has no schema.
	attributes schemas
}

type schemas = map[string]*schema.Schema

// withShortcut wraps the SDK's server of a type, if that manages one whole object.
func withShortcut(sdk tfprotov5.ProviderServer, declared *schema.Resource, t *typed) tfprotov5.ProviderServer {
	if t == nil {
		return sdk
	}
	all := maps.Clone(declared.SchemaMap())
	all["id"] = &schema.Schema{Type: schema.TypeString, Computed: true}
	return shortcut{ProviderServer: sdk, typed: t, declared: declared, attributes: all}
}

func (s shortcut) ValidateResourceTypeConfig(ctx context.Context, request *tfprotov5.ValidateResourceTypeConfigRequest) (*tfprotov5.ValidateResourceTypeConfigResponse, error) {
	config := treeOf(request.Config)
	if config == nil || !isValidBlock(s.attributes, config, config) || mayRunAsRoot(config) {
		return s.ProviderServer.ValidateResourceTypeConfig(ctx, request)
	}
	response := &tfprotov5.ValidateResourceTypeConfigResponse{}
	if message := s.declared.DeprecationMessage; message != "" {
		response.Diagnostics = []*tfprotov5.Diagnostic{{Severity: tfprotov5.DiagnosticSeverityWarning, Summary: "Deprecated Resource", Detail: message}}
	}
	return response, nil
}

func (s shortcut) UpgradeResourceState(ctx context.Context, request *tfprotov5.UpgradeResourceStateRequest) (*tfprotov5.UpgradeResourceStateResponse, error) {
	if request.Version != int64(s.declared.SchemaVersion) {
		return s.ProviderServer.UpgradeResourceState(ctx, request)
	}
	state := recode(s.attributes, s.typed.timeouts.attributes(), request.RawState)
	if state == nil {
		return s.ProviderServer.UpgradeResourceState(ctx, request)
	}
	return &tfprotov5.UpgradeResourceStateResponse{UpgradedState: state}, nil
}

func (s shortcut) UpgradeResourceIdentity(ctx context.Context, request *tfprotov5.UpgradeResourceIdentityRequest) (*tfprotov5.UpgradeResourceIdentityResponse, error) {
	declared := s.declared.Identity
	if declared == nil || request.Version != declared.Version {
		return s.ProviderServer.UpgradeResourceIdentity(ctx, request)
	}
	identity := recode(declared.SchemaMap(), nil, request.RawIdentity)
	if identity == nil {
		return s.ProviderServer.UpgradeResourceIdentity(ctx, request)
	}
	return &tfprotov5.UpgradeResourceIdentityResponse{UpgradedIdentity: &tfprotov5.ResourceIdentityData{IdentityData: identity}}, nil
}

// sdkReadTimeout is what the SDK allows a read that has no timeout of its own.
const sdkReadTimeout = 20 * time.Minute

// answer is the cluster's answer to the shortcut. It spares the SDK's read a second request.
type answer struct {
	live object.Object
	err  error
}

type answerKey struct{}

// refresh returns the live object, which the shortcut may have asked for already.
func refresh(ctx context.Context, eng *engine.Engine, ref object.Ref) (object.Object, error) {
	if earlier, found := ctx.Value(answerKey{}).(answer); found {
		return earlier.live, earlier.err
	}
	return eng.Refresh(ctx, ref)
}

func (s shortcut) ReadResource(ctx context.Context, request *tfprotov5.ReadResourceRequest) (*tfprotov5.ReadResourceResponse, error) {
	state := treeOf(request.CurrentState)
	eng, err := s.typed.shared.Engine(settings.Typed)
	if err != nil || !s.isPlainRead(request, state) {
		return s.ProviderServer.ReadResource(ctx, request)
	}
	limited, cancel := context.WithTimeout(ctx, sdkReadTimeout)
	defer cancel()
	live, err := refresh(limited, eng, s.typed.refOf(state.String("id")))
	if err != nil || live == nil || !s.readsAs(live, state) {
		return s.ProviderServer.ReadResource(context.WithValue(ctx, answerKey{}, answer{live, err}), request)
	}
	eng.MarkRefreshed(live.UID())
	visit.Saw(ctx, live.UID(), live)
	return &tfprotov5.ReadResourceResponse{NewState: request.CurrentState, NewIdentity: request.CurrentIdentity, Private: request.Private}, nil
}

// isPlainRead reports whether a read depends on its object alone, and would keep identity and private state.
func (s shortcut) isPlainRead(request *tfprotov5.ReadResourceRequest, state object.Object) bool {
	t := s.typed
	discovers := t.beta != "" || t.versions != nil
	imported := bytes.Contains(request.Private, []byte(terraform.ImportBeforeReadMetaKey))
	if discovers || imported || t.timeouts.read != 0 || state.String("id") == "" {
		return false
	}
	if request.CurrentIdentity == nil {
		return !t.identity
	}
	identity := treeOf(request.CurrentIdentity.IdentityData)
	stored := object.Ref{
		APIVersion: identity.String("api_version"), Kind: identity.String("kind"),
		Namespace: identity.String("namespace"), Name: identity.String("name"),
	}
	return t.identity && stored == t.refOf(state.String("id"))
}

func (s shortcut) PlanResourceChange(ctx context.Context, request *tfprotov5.PlanResourceChangeRequest) (*tfprotov5.PlanResourceChangeResponse, error) {
	if !s.isSettled(request) {
		return s.ProviderServer.PlanResourceChange(ctx, request)
	}
	return &tfprotov5.PlanResourceChangeResponse{
		PlannedState: request.PriorState, PlannedPrivate: request.PriorPrivate, PlannedIdentity: request.PriorIdentity,
		// As the SDK does: state has zeros and defaults where the config has nulls.
		UnsafeToUseLegacyTypeSystem: true,
	}, nil
}
