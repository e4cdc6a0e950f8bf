package manual

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const root = "../../.."

// scope is a top-level declaration, in which names are looked up.
type scope struct {
	ast.Decl
	folder string
}

// source is the product's code, parsed but not type-checked.
type source struct {
	positions *token.FileSet
	scopes    []scope
}

func (s *source) add(t *testing.T, path string, text []byte) {
	t.Helper()
	file, err := parser.ParseFile(s.positions, path, text, parser.SkipObjectResolution)
	if err != nil {
		t.Fatal(err)
	}
	for _, declaration := range file.Decls {
		s.scopes = append(s.scopes, scope{Decl: declaration, folder: filepath.Dir(path)})
	}
}

// product parses all Go files but tests and the developers' tools.
func product(t *testing.T) *source {
	t.Helper()
	code := &source{positions: token.NewFileSet()}
	err := fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
		hidden := path != "." && strings.HasPrefix(filepath.Base(path), ".")
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (hidden || path == "internal/dev" || entry.Name() == "testdata"):
			return fs.SkipDir
		case strings.HasSuffix(path, ".go") && !strings.HasSuffix(path, "_test.go"):
			code.add(t, path, read(t, path))
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return code
}

func read(t *testing.T, path string) []byte {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(root, path))
	if err != nil {
		t.Fatal(err)
	}
	return text
}

// nodes returns the nodes of one type within another.
func nodes[Node ast.Node](within ast.Node) []Node {
	var found []Node
	for node := range ast.Preorder(within) {
		if wanted, ok := node.(Node); ok {
			found = append(found, wanted)
		}
	}
	return found
}

// lastName returns Name for both Name and x.Name.
func lastName(expression ast.Expr) string {
	switch e := expression.(type) {
	case *ast.Ident:
		return e.Name
	case *ast.SelectorExpr:
		return e.Sel.Name
	}
	return ""
}

func literal(expression ast.Expr) (string, bool) {
	basic, ok := expression.(*ast.BasicLit)
	if !ok || basic.Kind != token.STRING {
		return "", false
	}
	text, err := strconv.Unquote(basic.Value)
	return text, err == nil
}

// section returns what stands between two headings of a guide.
func section(t *testing.T, guide, from, to string) string {
	t.Helper()
	_, rest, hasStart := strings.Cut("\n"+string(read(t, "docs/"+guide)), "\n"+from+"\n")
	text, _, hasEnd := strings.Cut(rest, "\n"+to+"\n")
	if !hasStart || !hasEnd {
		t.Fatalf("%s lacks the heading %q, or %q after it", guide, from, to)
	}
	return text
}

var codeSpan = regexp.MustCompile("`([^`]+)`")

// entries returns what the first columns of a text's tables hold in backticks.
func entries(text string) []string {
	var found []string
	for line := range strings.Lines(text) {
		row, isRow := strings.CutPrefix(line, "|")
		if !isRow {
			continue
		}
		cell, _, _ := strings.Cut(row, "|")
		for _, match := range codeSpan.FindAllStringSubmatch(cell, -1) {
			found = append(found, match[1])
		}
	}
	return found
}

// compare fails for what only one side has. inCode gives the place of each of its keys.
func compare(t *testing.T, guide string, listed []string, inCode map[string]string) {
	t.Helper()
	for entry, place := range inCode {
		if !slices.Contains(listed, entry) {
			t.Errorf("%s: add a row for `%s` to docs/%s", place, entry, guide)
		}
	}
	for _, entry := range listed {
		if inCode[entry] == "" {
			t.Errorf("docs/%s lists `%s`, which the code does not have", guide, entry)
		}
	}
}
