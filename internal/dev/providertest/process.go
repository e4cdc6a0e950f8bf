package providertest

import (
	"context"
	"fmt"
	"os"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/zclconf/go-cty/cty"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/kubetest"
	"github.com/kubemux/terraform-provider-kubemux/internal/provider"
)

// process is one instance of the provider. Terraform starts one for a plan, and another for its apply.
// A method that fails reports to the result, and returns false.
type process struct {
	ctx    context.Context
	stop   context.CancelFunc
	server tfprotov6.ProviderServer
	config configuration
	// known says whether unknown(x) gives x.
	known bool
	// noRefresh and replace are the options of a plan.
	noRefresh bool
	replace   []string
	// killed says that no answer of the provider arrives any more.
	killed atomic.Bool
	// muted holds true for the addresses whose warnings are dropped.
	muted sync.Map

	// mu guards the result, and the state that the process works on.
	mu     sync.Mutex
	result *Result
}

// start returns a configured provider, unless it leaves an error in the result.
func (w *Workspace) start(result *Result, config configuration, known bool) *process {
	w.T.Helper()
	w.Check(os.WriteFile(w.kubeconfig, w.Cluster.Kubeconfig(w.User, w.address), 0o600))
	ctx, stop := context.WithCancel(w.T.Context())
	server := kubetest.Must(provider.New(ctx, provider.Kubernetes))(w.T)
	p := &process{ctx: ctx, stop: stop, server: server, config: config, known: known, result: result}
	p.configure(w.kubeconfig)
	return p
}

func (p *process) configure(kubeconfig string) {
	const subject = "provider"
	s, body := served().provider, p.config.provider
	if body == nil {
		body = hcl.EmptyBody()
	}
	value, err := evaluate(body, s, p.known)
	if err != nil {
		p.fail(subject, "Invalid configuration", err)
		return
	}
	config := s.encode(withKubeconfig(value, kubeconfig))
	validated, err := p.server.ValidateProviderConfig(p.ctx, &tfprotov6.ValidateProviderConfigRequest{Config: config})
	if !p.answered(subject, err) || !p.report(subject, validated.Diagnostics) {
		return
	}
	configured, err := p.server.ConfigureProvider(p.ctx, &tfprotov6.ConfigureProviderRequest{TerraformVersion: "1.14.0", Config: config})
	if p.answered(subject, err) {
		p.report(subject, configured.Diagnostics)
	}
}

// withKubeconfig sets config_path in a provider block that names no cluster.
func withKubeconfig(block cty.Value, path string) cty.Value {
	arguments := block.AsValueMap()
	isSet := func(name string) bool { return !child(block, name).IsNull() }
	if !slices.ContainsFunc([]string{"config_path", "config_paths", "config_raw"}, isSet) && !isSet("host") {
		arguments["config_path"] = cty.StringVal(path)
	}
	if isSet("host") && !isSet("config_path") && !isSet("load_config_file") {
		// kubectl_* would lay the host over the developer's own kubeconfig.
		arguments["load_config_file"] = cty.False
	}
	return cty.ObjectVal(arguments)
}

// report notes diagnostics, and returns whether they are free of errors.
func (p *process) report(subject string, diagnostics []*tfprotov6.Diagnostic) bool {
	ok := true
	for _, diagnostic := range diagnostics {
		if diagnostic.Severity == tfprotov6.DiagnosticSeverityError {
			p.fail(subject, diagnostic.Summary, diagnostic.Detail)
			ok = false
			continue
		}
		if isMuted, _ := p.muted.Load(subject); isMuted == true {
			continue
		}
		p.mu.Lock()
		p.result.Warnings += fmt.Sprintf("Warning: %s (%s)\n%s\n", diagnostic.Summary, subject, diagnostic.Detail)
		p.mu.Unlock()
	}
	return ok
}

func (p *process) fail(subject, summary string, detail any) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.result.Errors += fmt.Sprintf("Error: %s (%s)\n%v\n", summary, subject, detail)
}

// answered reports an error that came in place of an answer, or of a value that fits the schema.
func (p *process) answered(subject string, err error) bool {
	if err != nil {
		p.fail(subject, breach, err)
	}
	return err == nil
}

// obeys reports the paths at which the provider broke a rule.
func (p *process) obeys(address, problem string, paths []string) bool {
	if len(paths) > 0 {
		p.fail(address, breach, fmt.Sprintf("%s at %v", problem, paths))
	}
	return len(paths) == 0
}
