// Command tool prints the paths of pinned programs, having installed them if need be.
package main

import (
	"context"
	"fmt"
	"log"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/toolchain"
)

var programs = map[string]toolchain.Program{
	"etcd":           toolchain.Etcd,
	"golangci-lint":  toolchain.Linter,
	"goreleaser":     toolchain.GoReleaser,
	"helm":           toolchain.Helm,
	"kube-apiserver": toolchain.APIServer,
	"terraform":      toolchain.Terraform,
}

func main() {
	log.SetFlags(0)
	known := strings.Join(slices.Sorted(maps.Keys(programs)), "|")
	if len(os.Args) < 2 {
		log.Fatalf("usage: tool %s ...", known)
	}
	for _, name := range os.Args[1:] {
		program, isKnown := programs[name]
		if !isKnown {
			log.Fatalf("%s is none of %s", name, known)
		}
		path, err := program.Find(context.Background())
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(path)
	}
}
