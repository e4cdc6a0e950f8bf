// Command terraform-provider-kubemux is a Terraform and OpenTofu provider for Kubernetes.
package main

import (
	"os"

	"github.com/kubemux/terraform-provider-kubemux/internal/cli"
)

func main() {
	os.Exit(cli.Run(os.Args, cli.Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr}))
}
