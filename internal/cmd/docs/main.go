// Command docs writes the reference pages with tfplugindocs, from the served schema and the examples.
// It leaves docs/guides alone.
package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"

	"github.com/kubemux/terraform-provider-kubemux/internal/workspace"
)

var check = flag.Bool("check", false, "write nothing, and fail if a page is out of date")

func main() {
	flag.Parse()
	os.Exit(workspace.Main(run))
}

func run(ctx context.Context, stage workspace.Stage) error {
	schema, err := servedSchema(ctx, stage)
	if err != nil {
		return err
	}
	project := filepath.Join(stage.Scratch, "project")
	schemaFile := filepath.Join(stage.Scratch, "schema.json")
	if err := errors.Join(os.WriteFile(schemaFile, schema, 0o600), os.CopyFS(filepath.Join(project, "examples"), os.DirFS("examples"))); err != nil {
		return err
	}
	generate := exec.CommandContext(ctx, "go", "tool", "tfplugindocs", "generate", "--provider-dir", project, "--providers-schema", schemaFile,
		"--provider-name", "kubernetes", "--rendered-provider-name", "kubemux")
	generate.Dir = filepath.Join("internal", "tools")
	if output, err := generate.CombinedOutput(); err != nil {
		return fmt.Errorf("tfplugindocs: %w\n%s", err, output)
	}
	return synchronise(filepath.Join(project, "docs"), "docs")
}

func servedSchema(ctx context.Context, stage workspace.Stage) ([]byte, error) {
	w, err := workspace.New(stage.Scratch, stage.CLI, stage.Kubemux, nil)
	if err == nil {
		err = w.Write("main.tf", `provider "kubernetes" {}`)
	}
	if err != nil {
		return nil, err
	}
	w.Env["KUBEMUX_FULL_DESCRIPTIONS"] = "1"
	data, err := w.Command(ctx, "providers", "schema", "-json").Output()
	var all tfjson.ProviderSchemas
	if err := errors.Join(err, json.Unmarshal(data, &all)); err != nil {
		return nil, err
	}
	for _, provider := range all.Schemas {
		for _, schemas := range []map[string]*tfjson.Schema{provider.ResourceSchemas, provider.DataSourceSchemas} {
			for _, schema := range schemas {
				shorten(schema.Block, "")
			}
		}
		spec := provider.DataSourceSchemas["kubernetes_pod_v1"].Block.Attributes["spec"]
		spec.AttributeType, spec.Description = cty.List(cty.EmptyObject), podSpecElsewhere
	}
	return json.Marshal(all)
}

const podSpecElsewhere = "The pod spec, as in the resource [`kubernetes_pod_v1`](../resources/pod_v1.md)."

// shorten points to what another page has, so that the pod spec stands once.
func shorten(block *tfjson.SchemaBlock, path string) {
	switch {
	case strings.HasPrefix(block.Description, "An older name of"):
	case strings.HasSuffix(path, ".template.spec"):
		block.Description = podSpecElsewhere
	case strings.HasSuffix(path, ".init_container"):
		block.Description = "A container that runs before the others. It has the schema of `container`."
	default:
		for name, nested := range block.NestedBlocks {
			shorten(nested.Block, path+"."+name)
		}
		return
	}
	block.Attributes, block.NestedBlocks = nil, nil
}

func pages(root string) (map[string][]byte, error) {
	all := map[string][]byte{}
	err := fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !strings.HasPrefix(name, "guides/") {
			all[name], err = os.ReadFile(filepath.Join(root, name))
		}
		return err
	})
	return all, err
}

func synchronise(from, to string) error {
	fresh, freshErr := pages(from)
	old, err := pages(to)
	if err := errors.Join(freshErr, err); err != nil {
		return err
	}
	names := maps.Clone(old)
	maps.Copy(names, fresh)
	for _, name := range slices.Sorted(maps.Keys(names)) {
		switch path := filepath.Join(to, name); {
		case bytes.Equal(old[name], fresh[name]):
		case *check:
			err = errors.Join(err, fmt.Errorf("%s is out of date. Run make docs", path))
		case fresh[name] == nil:
			err = errors.Join(err, os.Remove(path))
		default:
			err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, fresh[name], 0o644))
		}
	}
	return err
}
