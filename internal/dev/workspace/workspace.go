// Package workspace runs a real Terraform or OpenTofu in a directory, with given provider
// binaries and nothing of the user's own: no CLI settings, no kubeconfig, no network.
package workspace

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/kubemux/terraform-provider-kubemux/internal/cli/mirror"
	"github.com/kubemux/terraform-provider-kubemux/internal/dev/testcluster"
	"github.com/kubemux/terraform-provider-kubemux/internal/dev/toolchain"
	"github.com/kubemux/terraform-provider-kubemux/internal/settings/version"
)

// Providers names the binary that serves each of the two local names.
type Providers struct{ Kubernetes, Kubectl string }

// Build compiles kubemux into a directory, with the race detector if KUBEMUX_TEST_RACE is set.
func Build(ctx context.Context, directory string) (Providers, error) {
	binary := filepath.Join(directory, "terraform-provider-kubemux")
	// As in a release, the binary has no symbols and cannot load Go plugins, for which the linker would keep
	// all unused code. The provider never lets kustomize load one.
	arguments := []string{"build", "-o", binary, "-ldflags", "-s -w", "-tags", "kustomize_disable_go_plugin_support"}
	if os.Getenv("KUBEMUX_TEST_RACE") != "" {
		arguments = append(arguments, "-race")
	}
	arguments = append(arguments, "github.com/kubemux/terraform-provider-kubemux")
	output, err := exec.CommandContext(ctx, "go", arguments...).CombinedOutput()
	if err != nil {
		return Providers{}, fmt.Errorf("cannot build the provider: %w: %s", err, output)
	}
	return Providers{Kubernetes: binary, Kubectl: binary}, nil
}

// Incumbents returns a packaged hashicorp/kubernetes, and the packaged alekc/kubectl.
func Incumbents(ctx context.Context, hashicorp toolchain.Program) (Providers, error) {
	kubernetes, kubernetesErr := hashicorp.Find(ctx)
	kubectl, kubectlErr := toolchain.Alekc2.Find(ctx)
	return Providers{Kubernetes: kubernetes, Kubectl: kubectl}, errors.Join(kubernetesErr, kubectlErr)
}

// Workspace is a directory in which a CLI runs.
type Workspace struct {
	// Dir holds the configuration and the state.
	Dir string
	// Home is the CLI's home directory.
	Home string
	CLI  string
	// Env holds the variables that the CLI gets, beside PATH.
	Env map[string]string
}

// New makes a workspace within a directory.
func New(root, cli string, providers Providers, kubeconfig []byte) (*Workspace, error) {
	w := &Workspace{Dir: filepath.Join(root, "config"), Home: filepath.Join(root, "home"), CLI: cli}
	w.Env = map[string]string{
		"HOME": w.Home, "CHECKPOINT_DISABLE": "1", "TF_IN_AUTOMATION": "1", "TF_INPUT": "0",
		"TF_CLI_CONFIG_FILE": filepath.Join(w.Home, "cli.tfrc"), "KUBE_CONFIG_PATH": filepath.Join(w.Home, "kubeconfig"),
	}
	if err := errors.Join(os.MkdirAll(w.Dir, 0o755), os.MkdirAll(w.Home, 0o755)); err != nil {
		return nil, err
	}
	return w, errors.Join(w.Connect(kubeconfig), w.Use(providers))
}

// Connect sets the kubeconfig.
func (w *Workspace) Connect(kubeconfig []byte) error {
	return os.WriteFile(filepath.Join(w.Home, "kubeconfig"), kubeconfig, 0o600)
}

// Use serves every address of a Kubernetes provider from the given binaries. No init is needed.
func (w *Workspace) Use(providers Providers) error {
	var overrides strings.Builder
	for _, source := range []string{"kubemux/kubernetes", "hashicorp/kubernetes", "kubemux/kubectl", "alekc/kubectl", "gavinbunney/kubectl"} {
		binary := map[string]string{"kubernetes": providers.Kubernetes, "kubectl": providers.Kubectl}[filepath.Base(source)]
		folder, err := w.link(source, binary)
		if err != nil {
			return err
		}
		fmt.Fprintf(&overrides, "    %q = %q\n", source, folder)
	}
	// Without a direct block, nothing is ever fetched.
	return os.WriteFile(filepath.Join(w.Home, "cli.tfrc"), fmt.Appendf(nil, "provider_installation {\n  dev_overrides {\n%s  }\n}\n", &overrides), 0o600)
}

// Install is Use by way of a mirror and init, as on a user's machine, where each command
// also checks the binaries against the lock file. The configuration must be in place.
func (w *Workspace) Install(ctx context.Context, providers Providers, kubernetes, kubectl string) error {
	root := w.mirrorRoot()
	err := errors.Join(
		mirror.Install(root, providers.Kubernetes, []mirror.Package{{Source: kubernetes, Version: version.Number}}, nil),
		mirror.Install(root, providers.Kubectl, []mirror.Package{{Source: kubectl, Version: version.Number}}, nil),
		os.WriteFile(filepath.Join(w.Home, "cli.tfrc"), fmt.Appendf(nil, "provider_installation {\n  filesystem_mirror { path = %q }\n}\n", root), 0o600),
	)
	if err != nil {
		return err
	}
	_, err = w.Succeed(ctx, "init")
	return err
}

func (w *Workspace) mirrorRoot() string { return filepath.Join(w.Home, "mirror") }

// link puts a provider's binary where the overrides and Meter look for it, and returns that folder.
func (w *Workspace) link(source, binary string) (string, error) {
	name := filepath.Base(source)
	folder := filepath.Join(w.Home, name)
	link := filepath.Join(folder, "terraform-provider-"+name)
	return folder, errors.Join(os.RemoveAll(link), os.MkdirAll(folder, 0o755), linkOrCopy(binary, link))
}

// linkOrCopy gives a binary a second name. Terraform would resolve a symbolic link, and the name decides what is served.
func linkOrCopy(binary, name string) error {
	if os.Link(binary, name) == nil {
		return nil
	}
	data, err := os.ReadFile(binary)
	if err != nil {
		return err
	}
	return os.WriteFile(name, data, 0o755)
}

// Write stores a file of the configuration.
func (w *Workspace) Write(name, text string) error {
	path := filepath.Join(w.Dir, name)
	return errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o600))
}

// Environ returns the environment of the programs that run here.
func (w *Workspace) Environ() []string {
	environ := []string{"PATH=" + os.Getenv("PATH")}
	for name, value := range w.Env {
		environ = append(environ, name+"="+value)
	}
	return environ
}

// Command prepares a run of the CLI.
func (w *Workspace) Command(ctx context.Context, arguments ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, w.CLI, arguments...)
	command.Dir, command.Env = w.Dir, w.Environ()
	testcluster.DieWithParent(command)
	return command
}

// Run runs the CLI, and returns all that it prints.
func (w *Workspace) Run(ctx context.Context, arguments ...string) (string, error) {
	output, err := w.Command(ctx, arguments...).CombinedOutput()
	return string(output), err
}

// Succeed is Run with an error that holds the end of the output.
func (w *Workspace) Succeed(ctx context.Context, arguments ...string) (string, error) {
	output, err := w.Run(ctx, append([]string{arguments[0], "-no-color"}, arguments[1:]...)...)
	if err != nil {
		err = fmt.Errorf("%s %s: %w\n%s", filepath.Base(w.CLI), arguments[0], err, output[max(len(output)-4000, 0):])
	}
	return output, err
}

// StateFile returns the path of the state.
func (w *Workspace) StateFile() string { return filepath.Join(w.Dir, "terraform.tfstate") }

// StateSize returns the size of the state, or 0 if there is none.
func (w *Workspace) StateSize() int64 {
	info, err := os.Stat(w.StateFile())
	if err != nil {
		return 0
	}
	return info.Size()
}
