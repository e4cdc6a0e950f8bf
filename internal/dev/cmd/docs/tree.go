package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"
)

// tree is the reference of one provider name.
type tree struct {
	provider string
	// root is the folder that holds the tree's folder, which must be named docs.
	root   string
	schema *tfjson.ProviderSchema
	// pages holds what the pages should say, by their paths within the tree.
	pages map[string]string
}

func (t *tree) folder() string { return filepath.Join(t.root, "docs") }

// generate makes the pages of the functions and of the types that start with the provider's name.
func (t *tree) generate(ctx context.Context, scratch string) error {
	project := filepath.Join(scratch, t.provider)
	schema := only(*t.schema, t.provider)
	err := stageExamples(filepath.Join(project, "examples"), t.provider, schema)
	if err != nil {
		return err
	}
	err = t.tfplugindocs(ctx, scratch, schema, "generate", "--provider-dir", project, "--rendered-provider-name", "kubemux")
	if err != nil {
		return err
	}
	t.pages, err = readPages(filepath.Join(project, "docs"))
	if err != nil {
		return err
	}
	var problems []error
	for name, page := range t.pages {
		page, err = t.withDetails(name, page)
		problems = append(problems, err)
		t.pages[name], err = finish(name, page)
		problems = append(problems, err)
	}
	return errors.Join(problems...)
}

// withDetails ends a type's page with the details.md beside its example, if there is one.
func (t *tree) withDetails(name, page string) (string, error) {
	folder, file := path.Split(name)
	typeName := t.provider + "_" + strings.TrimSuffix(file, ".md")
	details, err := os.ReadFile(filepath.Join("examples", folder, typeName, "details.md"))
	if errors.Is(err, fs.ErrNotExist) {
		return page, nil
	}
	return strings.TrimSpace(page) + "\n\n" + string(details), err
}

func (t *tree) tfplugindocs(ctx context.Context, scratch string, schema *tfjson.ProviderSchema, arguments ...string) error {
	data, err := json.Marshal(tfjson.ProviderSchemas{FormatVersion: "1.0", Schemas: map[string]*tfjson.ProviderSchema{t.provider: schema}})
	if err != nil {
		return err
	}
	schemaFile := filepath.Join(scratch, "schema.json")
	err = os.WriteFile(schemaFile, data, 0o600)
	if err != nil {
		return err
	}
	command := exec.CommandContext(ctx, "go", "tool", "tfplugindocs")
	command.Args = append(command.Args, arguments...)
	command.Args = append(command.Args, "--provider-name", t.provider, "--providers-schema", schemaFile)
	command.Dir = filepath.Join("internal", "dev", "tools")
	output, err := command.CombinedOutput()
	if err != nil {
		return fmt.Errorf("tfplugindocs %s for %s: %w\n%s", arguments[0], t.folder(), err, output[max(len(output)-1000, 0):])
	}
	return nil
}

// readPages returns the generated pages of a folder, of which there are none if it is missing.
func readPages(folder string) (map[string]string, error) {
	pages := map[string]string{}
	err := fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || strings.HasPrefix(name, "guides/") || strings.HasPrefix(name, "reference/") {
			return err
		}
		page, err := os.ReadFile(filepath.Join(folder, name))
		pages[name] = string(page)
		return err
	})
	if errors.Is(err, fs.ErrNotExist) {
		return pages, nil
	}
	return pages, err
}

// outdated returns the pages that are to be written or removed.
func (t *tree) outdated() ([]string, error) {
	stored, err := readPages(t.folder())
	if err != nil {
		return nil, err
	}
	all := maps.Clone(stored)
	maps.Copy(all, t.pages)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(all)), func(name string) bool { return stored[name] == t.pages[name] }), nil
}

func (t *tree) write() error {
	names, err := t.outdated()
	for _, name := range names {
		file := filepath.Join(t.folder(), name)
		if t.pages[name] == "" {
			err = errors.Join(err, os.Remove(file))
		} else {
			err = errors.Join(err, writeFile(file, t.pages[name]))
		}
	}
	return err
}

func writeFile(file, text string) error {
	err := os.MkdirAll(filepath.Dir(file), 0o755)
	if err != nil {
		return err
	}
	return os.WriteFile(file, []byte(text), 0o644)
}

// check fails unless the stored tree is current, has no broken link and passes the registry's rules.
func (t *tree) check(ctx context.Context, scratch string) error {
	names, err := t.outdated()
	for _, name := range names {
		err = errors.Join(err, fmt.Errorf("%s is out of date. Run make docs", filepath.Join(t.folder(), name)))
	}
	root, rootErr := filepath.Abs(t.root)
	return errors.Join(err, rootErr, t.checkLinks(), t.tfplugindocs(ctx, scratch, t.schema, "validate", "--provider-dir", root))
}

// fileLink matches a link that is neither a URL nor only an anchor.
var fileLink = regexp.MustCompile(`\]\(([\w./-]+)[#)]`)

func (t *tree) checkLinks() error {
	var problems []error
	for name, page := range t.pages {
		file := filepath.Join(t.folder(), name)
		for _, link := range fileLink.FindAllStringSubmatch(page, -1) {
			_, err := os.Stat(filepath.Join(filepath.Dir(file), link[1]))
			if err != nil {
				problems = append(problems, fmt.Errorf("%s has a broken link: %w", file, err))
			}
		}
	}
	return errors.Join(problems...)
}
