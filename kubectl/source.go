package kubectl

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/kubemux/terraform-provider-kubemux/internal/lifecycle"
)

// dataSource is a data source that a schema and one function make up.
type dataSource[Model any] struct {
	lifecycle.Backend
	name   string
	schema func() schema.Schema
	// read completes a model that holds the config.
	read func(context.Context, lifecycle.Backend, *Model) error
}

func newSource[Model any](backend lifecycle.Backend, name string, declare func() schema.Schema,
	read func(context.Context, lifecycle.Backend, *Model) error,
) func() datasource.DataSource {
	return func() datasource.DataSource { return dataSource[Model]{backend, name, declare, read} }
}

func (s dataSource[Model]) Metadata(_ context.Context, _ datasource.MetadataRequest, response *datasource.MetadataResponse) {
	response.TypeName = s.name
}

func (s dataSource[Model]) Schema(_ context.Context, _ datasource.SchemaRequest, response *datasource.SchemaResponse) {
	response.Schema = s.schema()
}

func (s dataSource[Model]) Read(ctx context.Context, request datasource.ReadRequest, response *datasource.ReadResponse) {
	var m Model
	response.Diagnostics.Append(request.Config.Get(ctx, &m)...)
	if response.Diagnostics.HasError() {
		return
	}
	err := s.read(ctx, s.Backend, &m)
	if !s.Report(&response.Diagnostics, err) {
		response.Diagnostics.Append(response.State.Set(ctx, m)...)
	}
}

func input(description string) schema.Attribute {
	return schema.StringAttribute{Required: true, MarkdownDescription: description}
}

func output(description string) schema.Attribute {
	return schema.StringAttribute{Computed: true, MarkdownDescription: description}
}

func outputList(description string) schema.Attribute {
	return schema.ListAttribute{Computed: true, ElementType: types.StringType, MarkdownDescription: description}
}

func outputMap(description string) schema.Attribute {
	return schema.MapAttribute{Computed: true, ElementType: types.StringType, MarkdownDescription: description}
}
