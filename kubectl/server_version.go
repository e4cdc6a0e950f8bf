package kubectl

import (
	"context"
	"strings"

	sourceschema "github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/mapplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/kubemux/terraform-provider-kubemux/internal/lifecycle"
)

const serverVersionType = "kubectl_server_version"

// ServerVersion is what the data source and the resource both report.
// It is exported so that the framework can fill it when embedded.
type ServerVersion struct {
	ID         types.String `tfsdk:"id"`
	Version    types.String `tfsdk:"version"`
	Major      types.String `tfsdk:"major"`
	Minor      types.String `tfsdk:"minor"`
	Patch      types.String `tfsdk:"patch"`
	GitVersion types.String `tfsdk:"git_version"`
	GitCommit  types.String `tfsdk:"git_commit"`
	BuildDate  types.String `tfsdk:"build_date"`
	Platform   types.String `tfsdk:"platform"`
}

func serverVersionAttributes[Attribute any](declare func(description string) Attribute) map[string]Attribute {
	return map[string]Attribute{
		"id": declare("SHA-256 of `git_version`."), "version": declare("`git_version` up to its first `-`, such as `v1.34.3`."),
		"major": declare("The major version."), "minor": declare("The minor version."), "patch": declare("The patch version."),
		"git_version": declare("The version as the server states it."), "git_commit": declare("The commit that the server was built from."),
		"build_date": declare("When the server was built."), "platform": declare("The server's system and architecture."),
	}
}

type serverSourceModel struct {
	ServerVersion
	ClusterID types.String `tfsdk:"cluster_id"`
}

func serverVersionSchema() sourceschema.Schema {
	attributes := serverVersionAttributes(output)
	attributes["cluster_id"] = output("The cluster's identity, as the provider's `cluster_id` takes it.")
	return sourceschema.Schema{MarkdownDescription: "Reads the API server's version, and the cluster's identity.", Attributes: attributes}
}

func readServerSource(ctx context.Context, backend lifecycle.Backend, m *serverSourceModel) error {
	eng, err := backend.Engine()
	if err != nil {
		return err
	}
	identity, err := eng.Cluster().Identity(ctx)
	if err != nil {
		return err
	}
	m.ClusterID = types.StringValue(identity.ID())
	return readServerVersion(ctx, backend, &m.ServerVersion)
}

func readServerVersion(ctx context.Context, backend lifecycle.Backend, m *ServerVersion) error {
	eng, err := backend.Engine()
	if err != nil {
		return err
	}
	info, err := eng.Cluster().Version(ctx)
	if err != nil {
		return err
	}
	release, _, _ := strings.Cut(info.GitVersion, "-")
	parts := append(strings.SplitN(strings.TrimPrefix(release, "v"), ".", 3), "", "")
	text := types.StringValue
	*m = ServerVersion{
		ID: text(hash(info.GitVersion)), Version: text(release), Major: text(parts[0]), Minor: text(parts[1]), Patch: text(parts[2]),
		GitVersion: text(info.GitVersion), GitCommit: text(info.GitCommit), BuildDate: text(info.BuildDate), Platform: text(info.Platform),
	}
	return nil
}

type serverVersionResource struct{ lifecycle.Backend }

type serverVersionModel struct {
	ServerVersion
	Triggers types.Map `tfsdk:"triggers"`
}

func (serverVersionResource) Metadata(_ context.Context, _ resource.MetadataRequest, response *resource.MetadataResponse) {
	response.TypeName = serverVersionType
}

func (serverVersionResource) Schema(_ context.Context, _ resource.SchemaRequest, response *resource.SchemaResponse) {
	attributes := serverVersionAttributes(func(description string) schema.Attribute { return result(description) })
	attributes["triggers"] = schema.MapAttribute{
		Optional: true, ElementType: types.StringType, PlanModifiers: []planmodifier.Map{mapplanmodifier.RequiresReplace()},
		MarkdownDescription: "Any change replaces the resource.",
	}
	response.Schema = schema.Schema{
		MarkdownDescription: "Holds the API server's version. Unlike the data source, it is first read at apply. It changes nothing in the cluster.",
		Attributes:          attributes,
	}
}

func (r serverVersionResource) Create(ctx context.Context, request resource.CreateRequest, response *resource.CreateResponse) {
	var m serverVersionModel
	response.Diagnostics.Append(request.Plan.Get(ctx, &m)...)
	err := readServerVersion(ctx, r.Backend, &m.ServerVersion)
	if !r.Report(&response.Diagnostics, err) {
		response.Diagnostics.Append(response.State.Set(ctx, m)...)
	}
}

func (r serverVersionResource) Read(ctx context.Context, request resource.ReadRequest, response *resource.ReadResponse) {
	var m serverVersionModel
	response.Diagnostics.Append(request.State.Get(ctx, &m)...)
	err := readServerVersion(ctx, r.Backend, &m.ServerVersion)
	if lifecycle.IsUnknown(err) {
		return
	}
	if !r.Report(&response.Diagnostics, err) {
		response.Diagnostics.Append(response.State.Set(ctx, m)...)
	}
}

// Update is never called: the only argument replaces the resource.
func (serverVersionResource) Update(context.Context, resource.UpdateRequest, *resource.UpdateResponse) {
}

// Delete has nothing to remove.
func (serverVersionResource) Delete(context.Context, resource.DeleteRequest, *resource.DeleteResponse) {
}
