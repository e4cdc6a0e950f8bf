package acceptance

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/kubemux/terraform-provider-kubemux/internal/cli/mirror"
	"github.com/kubemux/terraform-provider-kubemux/internal/dev/acctest"
	"github.com/kubemux/terraform-provider-kubemux/internal/dev/toolchain"
	"github.com/kubemux/terraform-provider-kubemux/internal/dev/workspace"
)

func requires(w *acctest.Test, kubernetes, kubectl string) {
	w.File("versions.tf", fmt.Sprintf("terraform {\nrequired_providers {\nkubernetes = { %s }\nkubectl = { %s }\n}\n}", kubernetes, kubectl))
}

// withRealInit runs a test on both CLIs, from a state and a lock file that the incumbents have left.
func withRealInit(t *testing.T, test func(w *acctest.Test)) {
	t.Parallel()
	for _, cli := range []toolchain.Program{toolchain.Terraform, toolchain.OpenTofu} {
		t.Run(cli.Name, func(t *testing.T) {
			w := acctest.New(t)
			w.UseCLI(cli)
			// Nothing listens there, so any attempt to reach a registry fails on loopback.
			w.Env["HTTPS_PROXY"] = "http://127.0.0.1:1"
			registry := filepath.Join(w.Home, "registry")
			incumbents := acctest.Must(workspace.Incumbents(t.Context(), toolchain.Hashicorp2))(t)
			w.Check(mirror.Install(registry, incumbents.Kubernetes, []mirror.Package{{Source: "hashicorp/kubernetes", Version: "2.38.0"}}, nil))
			w.Check(mirror.Install(registry, incumbents.Kubectl, []mirror.Package{{Source: "alekc/kubectl", Version: "2.1.3"}}, nil))
			w.Check(os.WriteFile(w.Env["TF_CLI_CONFIG_FILE"], fmt.Appendf(nil, "provider_installation {\nfilesystem_mirror { path = %q }\n}\n", registry), 0o600))
			requires(w, `source = "hashicorp/kubernetes", version = "~> 2.20"`, `source = "alekc/kubectl", version = "2.1.3"`)
			w.Config(kubectl.of("a", configMap("a", "{}")), typed("config_map", "c")).Do("init")
			w.Apply()
			test(w)
		})
	}
}

func TestSwitchByChangingTheSource(t *testing.T) {
	withRealInit(t, func(w *acctest.Test) {
		w.Text(mustRun(w, "", "install")).Has(filepath.Join(w.Home, ".terraform.d", "plugins"), "terraform init")
		delete(w.Env, "TF_CLI_CONFIG_FILE")
		requires(w, `source = "kubemux/kubernetes"`, `source = "kubemux/kubectl"`)
		w.Do("state", "replace-provider", "-auto-approve", "hashicorp/kubernetes", "kubemux/kubernetes")
		w.Do("state", "replace-provider", "-auto-approve", "alekc/kubectl", "kubemux/kubectl")
		w.Do("init").Has("kubemux/kubectl v")
		w.Settles()
	})
}

// unlock does what install advises, in a configuration that has no other provider.
func unlock(w *acctest.Test) {
	w.Check(os.Remove(filepath.Join(w.Dir, ".terraform.lock.hcl")))
	w.Check(os.RemoveAll(filepath.Join(w.Dir, ".terraform", "providers")))
}

func TestSwitchWithoutAnEdit(t *testing.T) {
	withRealInit(t, func(w *acctest.Test) {
		before := w.Env["TF_CLI_CONFIG_FILE"]
		printed := mustRun(w, "", "install", "--as-incumbents", "--pin", "alekc/kubectl=2.1.3")
		w.Text(printed).Has(".terraform.lock.hcl", ".terraform/providers").Lacks("-upgrade")
		w.Env["TF_CLI_CONFIG_FILE"] = regexp.MustCompile(`TF_CLI_CONFIG_FILE="(.*)"`).FindStringSubmatch(printed)[1]
		unlock(w)
		w.Do("init").Has("hashicorp/kubernetes v2.99.0", "alekc/kubectl v2.1.3")
		w.Settles()
		w.Apply()
		w.Text(privateState(w)).Has("kubemux")

		w.Check(w.Write("full.tfstate", mustRun(w, w.Do("state", "pull").Text, "unpack")))
		w.Do("state", "push", "full.tfstate")
		w.Text(mustRun(w, "", "install", "--as-incumbents", "--undo")).Has("Removed")
		_, err := os.Stat(filepath.Dir(w.Env["TF_CLI_CONFIG_FILE"]))
		same(w, "the mirror is gone", os.IsNotExist(err), true)
		w.Env["TF_CLI_CONFIG_FILE"] = before
		unlock(w)
		w.Do("init").Has("hashicorp/kubernetes v2.38.0")
		w.Settles()
	})
}

func TestSwitchWithoutAnEditKeepsVendoredProviders(t *testing.T) {
	t.Parallel()
	for _, cli := range []toolchain.Program{toolchain.Terraform, toolchain.OpenTofu} {
		t.Run(cli.Name, func(t *testing.T) {
			w := acctest.New(t)
			w.UseCLI(cli)
			// Nothing listens there, so any attempt to reach a registry fails on loopback.
			w.Env["HTTPS_PROXY"] = "http://127.0.0.1:1"
			delete(w.Env, "TF_CLI_CONFIG_FILE")
			// Init runs no provider, so any file will do for one.
			w.File("program", "a build")
			vendored := []mirror.Package{{Source: "hashicorp/kubernetes", Version: "2.38.0"}, {Source: "team/tool", Version: "1.0.0"}}
			w.Check(mirror.Install(filepath.Join(w.Dir, "terraform.d", "plugins"), filepath.Join(w.Dir, "program"), vendored, nil))
			w.File("terraform.d/plugins/.git/objects/a_b/file", "")
			w.File("versions.tf", `terraform {
				required_providers {
					kubernetes = { source = "hashicorp/kubernetes", version = "~> 2.20" }
					tool       = { source = "team/tool" }
				}
			}`)
			w.Do("init").Has("hashicorp/kubernetes v2.38.0", "team/tool v1.0.0")

			printed := mustRun(w, "", "install", "--as-incumbents")
			w.Env["TF_CLI_CONFIG_FILE"] = regexp.MustCompile(`TF_CLI_CONFIG_FILE="(.*)"`).FindStringSubmatch(printed)[1]
			initAnew := func() {
				w.Check(os.Remove(filepath.Join(w.Dir, ".terraform.lock.hcl")))
				w.Check(os.RemoveAll(filepath.Join(w.Dir, ".terraform")))
				w.Do("init").Has("hashicorp/kubernetes v2.99.0", "team/tool v1.0.0")
			}
			initAnew()

			// The block that is offered in place of the variable finds them too.
			delete(w.Env, "TF_CLI_CONFIG_FILE")
			block := regexp.MustCompile(`(?ms)^provider_installation \{.*^\}`).FindString(printed)
			w.Check(os.WriteFile(filepath.Join(w.Home, ".terraformrc"), []byte(block), 0o600))
			initAnew()
		})
	}
}

func TestTheCommandLineExplainsItself(t *testing.T) {
	w := acctest.New(t)
	w.Text(mustRun(w, "", "-version")).Has("kubemux 0.")
	for arguments, wanted := range map[string]string{
		"": "Terraform starts it", "instal": `unexpected argument "instal"`, "unpack": "terraform state pull", "unpack -kubectl=other": "alekc or gavinbunney",
		"install -as-incumbents -pin=2.1.3": "alekc/kubectl=2.1.3", "install -pin=alekc/kubectl=2.1.3": "Add -as-incumbents",
	} {
		_, stderr, ok := command(w, "", strings.Fields(arguments)...)
		stderr.Has(wanted)
		same(w, "the success of "+arguments, ok, false)
	}
}

func TestDebugPrintsHowToAttach(t *testing.T) {
	w := acctest.New(t)
	program := exec.CommandContext(t.Context(), acctest.Kubemux.Kubernetes, "-debug")
	lines := bufio.NewScanner(acctest.Must(program.StdoutPipe())(t))
	w.Check(program.Start())
	defer func() {
		w.Check(program.Process.Signal(os.Interrupt))
		w.Check(program.Wait())
	}()
	for lines.Scan() && !strings.Contains(lines.Text(), "TF_REATTACH_PROVIDERS=") {
	}
	w.Text(lines.Text()).Has("kubemux/kubernetes", `"ProtocolVersion":6`)
}
