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
	"path"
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
	// tfplugindocs takes one prefix of type names at a time, and drops it from the names of the pages.
	fresh, kubernetesErr := generate(ctx, filepath.Join(stage.Scratch, "kubernetes"), only(*schema, "kubernetes"))
	kubectl, kubectlErr := generate(ctx, filepath.Join(stage.Scratch, "kubectl"), only(*schema, "kubectl"))
	if err := errors.Join(kubernetesErr, kubectlErr); err != nil {
		return err
	}
	for name, page := range kubectl {
		if folder, file := path.Split(name); folder != "" {
			fresh[folder+"kubectl_"+file] = page
		}
	}
	return synchronise(fresh, "docs")
}

func only(schema tfjson.ProviderSchema, name string) tfjson.ProviderSchemas {
	for _, schemas := range []*map[string]*tfjson.Schema{
		&schema.ResourceSchemas, &schema.DataSourceSchemas, &schema.EphemeralResourceSchemas, &schema.ListResourceSchemas,
	} {
		*schemas = maps.Clone(*schemas)
		maps.DeleteFunc(*schemas, func(typeName string, _ *tfjson.Schema) bool { return !strings.HasPrefix(typeName, name+"_") })
	}
	if name != "kubernetes" {
		schema.Functions = nil
	}
	return tfjson.ProviderSchemas{FormatVersion: "1.0", Schemas: map[string]*tfjson.ProviderSchema{name: &schema}}
}

// generate returns the pages of the provider that the project's folder is named for.
func generate(ctx context.Context, project string, schema tfjson.ProviderSchemas) (map[string][]byte, error) {
	data, err := json.Marshal(schema)
	schemaFile := project + ".json"
	if err := errors.Join(err, os.WriteFile(schemaFile, data, 0o600), os.CopyFS(filepath.Join(project, "examples"), os.DirFS("examples"))); err != nil {
		return nil, err
	}
	command := exec.CommandContext(ctx, "go", "tool", "tfplugindocs", "generate", "--provider-dir", project, "--providers-schema", schemaFile,
		"--provider-name", filepath.Base(project), "--rendered-provider-name", "kubemux")
	command.Dir = filepath.Join("internal", "tools")
	if output, err := command.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("tfplugindocs: %w\n%s", err, output[max(len(output)-1000, 0):])
	}
	return pages(filepath.Join(project, "docs"))
}

func servedSchema(ctx context.Context, stage workspace.Stage) (*tfjson.ProviderSchema, error) {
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
	provider := slices.Collect(maps.Values(all.Schemas))[0]
	for _, schemas := range []map[string]*tfjson.Schema{provider.ResourceSchemas, provider.DataSourceSchemas} {
		for _, schema := range schemas {
			shorten(schema.Block, "")
		}
	}
	spec := provider.DataSourceSchemas["kubernetes_pod_v1"].Block.Attributes["spec"]
	spec.AttributeType, spec.Description = cty.List(cty.EmptyObject), podSpecElsewhere
	return provider, nil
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

func synchronise(fresh map[string][]byte, to string) error {
	old, err := pages(to)
	if err != nil {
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
