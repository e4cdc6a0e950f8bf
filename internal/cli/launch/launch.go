// Package launch serves the provider to the Terraform that started this process.
// Terraform does so three times for one plan, so whatever happens here is paid for as often.
package launch

import (
	"context"
	"io"
	"log"
	"os"
	"slices"
	"strings"

	"github.com/hashicorp/go-plugin"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6/tf6server"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/emptypb"

	_ "github.com/kubemux/terraform-provider-kubemux/internal/cli/launch/warmup" // Its init is the point.
	"github.com/kubemux/terraform-provider-kubemux/internal/provider"
)

// maxMessage is the limit of tf6server.Serve.
const maxMessage = 256 << 20

// Serve serves the provider until Terraform ends it, or with debugging until an interrupt.
func Serve(name provider.Name, debugging bool) error {
	// Terraform reads a line's level from its start.
	log.SetFlags(0)
	silenceUnreadLogs()
	limitMemory()
	paceCollections()
	server, err := provider.New(context.Background(), name)
	if err != nil {
		return err
	}
	served := func() tfprotov6.ProviderServer { return server }
	if debugging {
		return tf6server.Serve(address(name), served, tf6server.WithManagedDebug())
	}
	plugin.Serve(configuration(name, served))
	return nil
}

func address(name provider.Name) string { return "registry.terraform.io/kubemux/" + string(name) }

// configuration is that of tf6server.Serve, which has no option for an interceptor.
func configuration(name provider.Name, served func() tfprotov6.ProviderServer) *plugin.ServeConfig {
	return &plugin.ServeConfig{
		HandshakeConfig: plugin.HandshakeConfig{
			ProtocolVersion: 6,
			// This is the public handshake of every Terraform plugin.
			MagicCookieKey:   "TF_PLUGIN_MAGIC_COOKIE",
			MagicCookieValue: "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2",
		},
		Plugins: plugin.PluginSet{"provider": &tf6server.GRPCProviderPlugin{Name: address(name), GRPCProvider: served}},
		GRPCServer: func(options []grpc.ServerOption) *grpc.Server {
			options = append(options, grpc.MaxRecvMsgSize(maxMessage), grpc.MaxSendMsgSize(maxMessage))
			if provider.HasStoredSchema(name) {
				options = append(options, grpc.UnaryInterceptor(answerFromStoredSchema))
			}
			return grpc.NewServer(options...)
		},
	}
}

// answerFromStoredSchema answers GetProviderSchema, and passes every other call on.
func answerFromStoredSchema(ctx context.Context, request any, call *grpc.UnaryServerInfo, next grpc.UnaryHandler) (any, error) {
	if call.FullMethod != "/tfplugin6.Provider/GetProviderSchema" {
		return next(ctx, request)
	}
	encoded, err := provider.StoredSchema()
	if err != nil {
		return nil, err
	}
	// A message's unknown fields are sent as they are, so nothing is decoded or encoded.
	reply := &emptypb.Empty{}
	reply.ProtoReflect().SetUnknown(encoded)
	return reply, nil
}

// silenceUnreadLogs turns logging off unless a TF_LOG variable asks for it. The plugin libraries
// would otherwise write every trace line for Terraform to parse and drop, which costs more than all our own work.
func silenceUnreadLogs() {
	if slices.ContainsFunc(os.Environ(), func(variable string) bool { return strings.HasPrefix(variable, "TF_LOG") }) {
		return
	}
	log.SetOutput(io.Discard)
	for _, name := range []string{"TF_LOG_SDK", "TF_LOG_SDK_PROTO", "TF_LOG_SDK_FRAMEWORK", "TF_LOG_SDK_MUX", "TF_LOG_SDK_HELPER_SCHEMA"} {
		_ = os.Setenv(name, "off") // The names are valid.
	}
}
