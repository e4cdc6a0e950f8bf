package workspace

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/testcluster"
)

// Traffic is what passed between the CLI and a provider, in bytes of gRPC messages.
type Traffic struct {
	Total int
	// LargestReply holds the largest reply to each RPC.
	LargestReply map[string]int
	// CPU and PeakMemory are those of the provider's process and its children. Memory is known only on Linux.
	CPU        time.Duration
	PeakMemory int
}

// Meter runs a function while one provider, such as kubectl, is reached through a counting proxy.
// The CLI attaches to a single process then, instead of starting one for each phase.
func (w *Workspace) Meter(ctx context.Context, name string, run func() error) (Traffic, error) {
	provider := exec.CommandContext(ctx, filepath.Join(w.Home, name, "terraform-provider-"+name))
	provider.Dir, provider.Env = w.Dir, append(w.Environ(),
		// This is the public handshake of every Terraform plugin.
		"TF_PLUGIN_MAGIC_COOKIE=d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2", "PLUGIN_PROTOCOL_VERSIONS=5,6")
	testcluster.DieWithParent(provider)
	stdout, err := provider.StdoutPipe()
	if err != nil {
		return Traffic{}, err
	}
	err = provider.Start()
	if err != nil {
		return Traffic{}, err
	}
	m := &meter{traffic: Traffic{LargestReply: map[string]int{}}}
	stopWatch := watchMemory(provider.Process.Pid)
	err = m.during(ctx, w, name, provider.Process.Pid, stdout, run)
	m.traffic.PeakMemory = stopWatch()
	_ = provider.Process.Kill()
	_ = provider.Wait() // It was just killed.
	m.traffic.CPU = provider.ProcessState.UserTime() + provider.ProcessState.SystemTime()
	return m.traffic, err
}

type meter struct {
	upstream *grpc.ClientConn
	mu       sync.Mutex
	traffic  Traffic
}

// during reads the provider's handshake, and points the CLI at the counting proxy while run lasts.
func (m *meter) during(ctx context.Context, w *Workspace, name string, pid int, stdout io.Reader, run func() error) error {
	line, err := bufio.NewReader(stdout).ReadString('\n')
	handshake := strings.Split(line, "|")
	if err != nil || len(handshake) < 4 {
		return fmt.Errorf("the provider's handshake is %q", line)
	}
	defer func() { _ = os.Remove(handshake[3]) }()
	m.upstream, err = grpc.NewClient("unix://"+handshake[3], grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithDefaultCallOptions(grpc.ForceCodec(raw{}), grpc.MaxCallRecvMsgSize(math.MaxInt32)))
	if err != nil {
		return err
	}
	defer func() { _ = m.upstream.Close() }()
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	server := grpc.NewServer(grpc.ForceServerCodec(raw{}), grpc.UnknownServiceHandler(m.forward), grpc.MaxRecvMsgSize(math.MaxInt32))
	go func() { _ = server.Serve(listener) }()
	defer server.Stop()

	protocol, _ := strconv.Atoi(handshake[1])
	attachments := map[string]any{}
	for _, namespace := range []string{"kubemux", "hashicorp", "alekc"} {
		attachments[namespace+"/"+name] = map[string]any{
			"Protocol": "grpc", "ProtocolVersion": protocol, "Pid": pid, "Test": true,
			"Addr": map[string]string{"Network": "tcp", "String": listener.Addr().String()},
		}
	}
	encoded, _ := json.Marshal(attachments)
	w.Env["TF_REATTACH_PROVIDERS"] = string(encoded)
	defer delete(w.Env, "TF_REATTACH_PROVIDERS")
	return run()
}

func (m *meter) forward(_ any, stream grpc.ServerStream) error {
	method, _ := grpc.MethodFromServerStream(stream)
	if !strings.HasPrefix(method, "/tfplugin") {
		return status.Error(codes.Unimplemented, "only the provider protocol is passed on")
	}
	var request, reply []byte
	if err := stream.RecvMsg(&request); err != nil {
		return err
	}
	if err := m.upstream.Invoke(stream.Context(), method, &request, &reply); err != nil {
		return err
	}
	m.mu.Lock()
	m.traffic.Total += len(request) + len(reply)
	m.traffic.LargestReply[path.Base(method)] = max(m.traffic.LargestReply[path.Base(method)], len(reply))
	m.mu.Unlock()
	return stream.SendMsg(&reply)
}

// raw passes messages on without decoding them.
type raw struct{}

func (raw) Name() string { return "proto" }

func (raw) Marshal(message any) ([]byte, error) {
	if data, ok := message.(*[]byte); ok {
		return *data, nil
	}
	return nil, errors.ErrUnsupported
}

func (raw) Unmarshal(data []byte, message any) error {
	if into, ok := message.(*[]byte); ok {
		*into = append([]byte(nil), data...)
		return nil
	}
	return errors.ErrUnsupported
}
