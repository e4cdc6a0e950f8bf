package provider

import (
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/kubemux/terraform-provider-kubemux/internal/settings"
)

// withRegistries configures a provider whose block has only a registry block for each URL.
func withRegistries(t *testing.T, urls ...types.String) (*settings.Shared, diag.Diagnostics) {
	t.Helper()
	f := &framework{shared: &settings.Shared{}}
	var declared provider.SchemaResponse
	f.Schema(t.Context(), provider.SchemaRequest{}, &declared)
	type registry struct {
		URL      types.String `tfsdk:"url"`
		Username string       `tfsdk:"username"`
		Password string       `tfsdk:"password"`
	}
	var blocks []registry
	for _, url := range urls {
		blocks = append(blocks, registry{URL: url, Username: "user", Password: "telltale"})
	}
	block := tfsdk.State{Schema: declared.Schema, Raw: tftypes.NewValue(declared.Schema.Type().TerraformType(t.Context()), nil)}
	if problems := block.SetAttribute(t.Context(), path.Root("registry"), blocks); problems.HasError() {
		t.Fatal(problems)
	}
	var response provider.ConfigureResponse
	f.Configure(t.Context(), provider.ConfigureRequest{TerraformVersion: "1.15.5", Config: tfsdk.Config(block)}, &response)
	return f.shared, response.Diagnostics
}

func TestRegistryBlocksReachTheClientOfCharts(t *testing.T) {
	shared, problems := withRegistries(t, types.StringValue("oci://a.invalid"), types.StringValue("https://b.invalid/charts"))
	const want = "[{oci://a.invalid user telltale} {https://b.invalid/charts user telltale}]"
	if got := fmt.Sprint(shared.Charts().Logins); got != want || problems.HasError() {
		t.Errorf("got %s and %v", got, problems)
	}
	if first, second := shared.Charts(), shared.Charts(); first.Downloads == nil || first.Downloads != second.Downloads {
		t.Error("the resources of a run do not share their downloads")
	}
}

func TestARegistryThatIsNotKnownYetIsNoError(t *testing.T) {
	shared, problems := withRegistries(t, types.StringUnknown())
	if !shared.Unknown() || problems.HasError() {
		t.Errorf("unknown: %t, with %v", shared.Unknown(), problems)
	}
}

func TestARegistryNeedsAnAddress(t *testing.T) {
	_, problems := withRegistries(t, types.StringValue("a.invalid"), types.StringValue("ftp://user:telltale@b.invalid"))
	if text := fmt.Sprint(problems); !strings.Contains(text, "the url of registry block 2") || strings.Contains(text, "telltale") {
		t.Errorf("got %s", text)
	}
}
