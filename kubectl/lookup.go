package kubectl

import (
	"context"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-framework-validators/listvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral"
	ephemeralschema "github.com/hashicorp/terraform-plugin-framework/ephemeral/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/kubemux/terraform-provider-kubemux/internal/explain"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/ready"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/wait"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/yaml"
	"github.com/kubemux/terraform-provider-kubemux/internal/lifecycle"
	"github.com/kubemux/terraform-provider-kubemux/internal/tfvalue"
)

// Lookup is what the data source and the ephemeral resource kubectl_manifest share.
// It is exported so that the framework can fill it when embedded.
type Lookup struct {
	APIVersion string            `tfsdk:"api_version"`
	Kind       string            `tfsdk:"kind"`
	Name       string            `tfsdk:"name"`
	Namespace  types.String      `tfsdk:"namespace"`
	Fields     types.Map         `tfsdk:"fields"`
	WaitFor    types.List        `tfsdk:"wait_for"`
	Timeouts   types.Object      `tfsdk:"timeouts"`
	UID        types.String      `tfsdk:"uid"`
	YAML       types.String      `tfsdk:"yaml"`
	JSON       types.String      `tfsdk:"json"`
	Results    map[string]string `tfsdk:"results"`
}

// lookupParts declares the schema. The framework's schema packages accept each other's attributes and blocks.
func lookupParts(operation string) (map[string]schema.Attribute, map[string]schema.Block) {
	attributes := map[string]schema.Attribute{
		"api_version": input("The object's apiVersion."), "kind": input("The object's kind."), "name": input("The object's name."),
		"namespace": schema.StringAttribute{Optional: true, MarkdownDescription: "The object's namespace. For a namespaced kind it defaults to `default`."},
		"fields": schema.MapAttribute{
			Optional: true, ElementType: types.StringType,
			MarkdownDescription: "Names, each with the path of a value to put in `results`. A path that leads nowhere is an error.",
		},
		"uid": output("The object's UID."), "yaml": output("The whole object, as YAML."), "json": output("The whole object, as JSON."),
		"results": outputMap("The value for each name in `fields`. Lists and mappings are given as JSON."),
	}
	many := func(description string, attributes map[string]schema.Attribute) schema.Block {
		return schema.ListNestedBlock{MarkdownDescription: description, NestedObject: schema.NestedBlockObject{Attributes: attributes}}
	}
	return attributes, map[string]schema.Block{
		"timeouts": schema.SingleNestedBlock{MarkdownDescription: "Time limits.", Attributes: map[string]schema.Attribute{
			operation: schema.StringAttribute{Optional: true, Validators: tfvalue.Duration(), MarkdownDescription: "How long to wait. Defaults to `5m`."},
		}},
		"wait_for": schema.ListNestedBlock{
			MarkdownDescription: "Wait until the object exists, and every `field` and `condition` holds. An empty block waits only for the object.",
			Validators:          []validator.List{listvalidator.SizeAtMost(1)},
			NestedObject: schema.NestedBlockObject{Blocks: map[string]schema.Block{
				"condition": many(aboutCondition, map[string]schema.Attribute{"type": input(aboutType), "status": input(aboutStatus)}),
				"field": many(aboutField, map[string]schema.Attribute{
					"key": input(aboutKey), "value": input(aboutValue),
					"value_type": schema.StringAttribute{
						Optional: true, Computed: true, MarkdownDescription: aboutValueType,
						Validators: []validator.String{stringvalidator.OneOf("eq", "regex")},
					},
				}),
			}},
		},
	}
}

// read fills in the results. operation names the timeout, which the data source calls read and the ephemeral resource open.
func (m *Lookup) read(ctx context.Context, backend lifecycle.Backend, operation string) error {
	limit, _ := m.Timeouts.Attributes()[operation].(types.String)
	ctx, cancel := tfvalue.Deadline(ctx, limit, 5*time.Minute)
	defer cancel()
	live, err := m.find(ctx, backend)
	if err != nil {
		return err
	}
	text, err := yaml.Render(live)
	if err != nil {
		return err
	}
	m.UID = types.StringValue(live.UID())
	m.YAML = types.StringValue(text)
	m.JSON = types.StringValue(object.Text(live))
	return m.pickResults(live)
}

func (m *Lookup) pickResults(live object.Object) error {
	m.Results = map[string]string{}
	for name, field := range tfvalue.StringMap(m.Fields) {
		path, err := object.ParsePath(field)
		if err != nil {
			return explain.Problemf("Invalid fields", "In %s, %v", name, err)
		}
		value, found := live.At(path)
		if !found {
			return explain.Problemf("Field not found", "%s has no %s. Correct the path of %q in fields, or wait for it with wait_for", live.Ref(), path, name)
		}
		m.Results[name] = object.Text(value)
	}
	return nil
}

func (m *Lookup) find(ctx context.Context, backend lifecycle.Backend) (object.Object, error) {
	checks, err := blockChecks(ctx, m.WaitFor)
	if err != nil {
		return nil, err
	}
	eng, err := backend.Engine()
	if err != nil {
		return nil, err
	}
	ref := object.Ref{APIVersion: m.APIVersion, Kind: m.Kind, Namespace: m.Namespace.ValueString(), Name: m.Name}
	if len(m.WaitFor.Elements()) == 0 {
		return eng.Require(ctx, ref)
	}
	if len(checks) == 0 {
		// WaitFor asks a check only about an object that exists.
		return wait.On(eng).ForName(ctx, ref, func(object.Object) ready.Status { return ready.Done() })
	}
	return wait.On(eng).ForName(ctx, ref, ready.All(checks...))
}

type lookupSourceModel struct {
	Lookup
	ID types.String `tfsdk:"id"`
}

func lookupSourceSchema() schema.Schema {
	attributes, blocks := lookupParts("read")
	attributes["id"] = output("`apiVersion/namespace/kind/name`.")
	return schema.Schema{
		MarkdownDescription: "Reads one object of any kind. The results go into state and are not marked sensitive: for a Secret, use the ephemeral resource.",
		Attributes:          attributes, Blocks: blocks,
	}
}

func readLookup(ctx context.Context, backend lifecycle.Backend, m *lookupSourceModel) error {
	m.ID = types.StringValue(strings.Join([]string{m.APIVersion, m.Namespace.ValueString(), m.Kind, m.Name}, "/"))
	return m.read(ctx, backend, "read")
}

type lookupEphemeral struct{ lifecycle.Backend }

func (lookupEphemeral) Metadata(_ context.Context, _ ephemeral.MetadataRequest, response *ephemeral.MetadataResponse) {
	response.TypeName = manifestType
}

func (lookupEphemeral) Schema(_ context.Context, _ ephemeral.SchemaRequest, response *ephemeral.SchemaResponse) {
	attributes, blocks := lookupParts("open")
	response.Schema = ephemeralschema.Schema{
		MarkdownDescription: "Reads one object of any kind, and keeps it out of state and plan files. Needs Terraform 1.10 or OpenTofu 1.11.",
		Attributes:          map[string]ephemeralschema.Attribute{}, Blocks: map[string]ephemeralschema.Block{},
	}
	for name, attribute := range attributes {
		response.Schema.Attributes[name] = attribute
	}
	for name, block := range blocks {
		response.Schema.Blocks[name] = block
	}
}

func (e lookupEphemeral) Open(ctx context.Context, request ephemeral.OpenRequest, response *ephemeral.OpenResponse) {
	var m Lookup
	response.Diagnostics.Append(request.Config.Get(ctx, &m)...)
	if response.Diagnostics.HasError() {
		return
	}
	err := m.read(ctx, e.Backend, "open")
	if !e.Report(&response.Diagnostics, err) {
		response.Diagnostics.Append(response.Result.Set(ctx, m)...)
	}
}
