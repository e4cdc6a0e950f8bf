// Command docs writes the reference pages with tfplugindocs, from the served schemas and the examples:
// docs for the name kubernetes, and kubectl/docs for the name kubectl. It leaves docs/guides and docs/reference alone.
package main

import (
	"context"
	"errors"
	"flag"
	"os"
	"path"
	"strings"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/workspace"
)

var check = flag.Bool("check", false, "write nothing, and fail if a page is out of date, or if a page or an example is not valid")

func main() {
	flag.Parse()
	os.Exit(workspace.Main(run))
}

func run(ctx context.Context, stage workspace.Stage) error {
	w, err := workspace.New(stage.Scratch, stage.CLI, stage.Kubemux, nil)
	if err != nil {
		return err
	}
	kubernetes := tree{provider: "kubernetes", root: "."}
	kubectl := tree{provider: "kubectl", root: "kubectl"}
	kubernetes.schema, kubectl.schema, err = servedSchemas(ctx, w)
	if err != nil {
		return err
	}
	err = errors.Join(kubernetes.generate(ctx, stage.Scratch), kubectl.generate(ctx, stage.Scratch))
	if err != nil {
		return err
	}
	// The name kubernetes serves the kubectl_* types too, but tfplugindocs takes one prefix of type names at a time.
	for name, page := range kubectl.pages {
		folder, file := path.Split(name)
		if folder != "" && folder != "functions/" {
			kubernetes.pages[folder+"kubectl_"+file] = page
			// The links of a details.md are written for that tree.
			kubectl.pages[name] = strings.ReplaceAll(page, "](../", "](../../../docs/")
		}
	}
	kubectl.pages["index.md"] += "\n## Guides\n\nBoth names share [one set of guides](../../docs/guides).\n"

	if !*check {
		return errors.Join(kubernetes.write(), kubectl.write())
	}
	return errors.Join(
		kubernetes.check(ctx, stage.Scratch),
		kubectl.check(ctx, stage.Scratch),
		validateExamples(ctx, w, kubernetes, kubectl),
	)
}
