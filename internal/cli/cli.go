// Package cli is the binary's command line: it serves the provider, or runs a command.
package cli

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"

	"github.com/kubemux/terraform-provider-kubemux/internal/cli/launch"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/chart"
	"github.com/kubemux/terraform-provider-kubemux/internal/provider"
	"github.com/kubemux/terraform-provider-kubemux/internal/settings/version"
)

// Streams are the standard streams.
type Streams struct {
	In       io.Reader
	Out, Err io.Writer
}

const usage = `kubemux is a Terraform and OpenTofu provider for Kubernetes. Terraform starts it.

Commands:
  export    Write the configuration and the import blocks for the objects of a namespace
  install   Put this binary where Terraform and OpenTofu find it
  unpack    Turn a state into one that hashicorp/kubernetes and the kubectl providers read

Run a command with -help for its options.

Options:
`

// errUsage is returned once the flag package has printed the problem.
var errUsage = errors.New("usage")

// Run runs the program, and returns its exit status.
func Run(arguments []string, streams Streams) int {
	chart.RunIfWorker()
	err := run(arguments, streams)
	switch {
	case err == nil, errors.Is(err, flag.ErrHelp):
		return 0
	case errors.Is(err, errUsage):
		return 2
	default:
		_, _ = fmt.Fprintf(streams.Err, "Error: %v\n", err)
		return 1
	}
}

func run(arguments []string, streams Streams) error {
	commands := map[string]func([]string, Streams) error{"export": exportCommand, "install": installCommand, "unpack": unpackCommand}
	if len(arguments) > 1 && commands[arguments[1]] != nil {
		return commands[arguments[1]](arguments[2:], streams)
	}
	flags := newFlags(usage, streams)
	debugging := flags.Bool("debug", false, "serve for a debugger, and print the TF_REATTACH_PROVIDERS value")
	showVersion := flags.Bool("version", false, "print the version")
	if err := parse(flags, arguments[1:]); err != nil {
		return err
	}
	startedByTerraform := os.Getenv("TF_PLUGIN_MAGIC_COOKIE") != ""
	switch {
	case *showVersion:
		_, err := fmt.Fprintln(streams.Out, "kubemux", version.Number)
		return err
	case !*debugging && !startedByTerraform:
		flags.Usage()
		return errUsage
	}
	return launch.Serve(provider.NameOf(arguments[0]), *debugging)
}

func newFlags(help string, streams Streams) *flag.FlagSet {
	flags := flag.NewFlagSet("terraform-provider-kubemux", flag.ContinueOnError)
	flags.SetOutput(streams.Err)
	flags.Usage = func() {
		_, _ = io.WriteString(streams.Err, help)
		flags.PrintDefaults()
	}
	return flags
}

func parse(flags *flag.FlagSet, arguments []string) error {
	err := flags.Parse(arguments)
	switch {
	case errors.Is(err, flag.ErrHelp):
		return err
	case err != nil:
		return errUsage
	case flags.NArg() > 0:
		return fmt.Errorf("unexpected argument %q. Run with -help for the commands and options", flags.Arg(0))
	}
	return nil
}
