package legacy

import (
	"github.com/hashicorp/terraform-plugin-framework/ephemeral"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/kubemux/terraform-provider-kubemux/internal/settings"
)

func KindOf(string) (string, string, bool) { return "", "", false }
func Server(*settings.Shared) func() tfprotov5.ProviderServer {
	return (&schema.Provider{}).GRPCProvider
}
func FrameworkResources(*settings.Shared) []func() resource.Resource           { return nil }
func EphemeralResources(*settings.Shared) []func() ephemeral.EphemeralResource { return nil }
