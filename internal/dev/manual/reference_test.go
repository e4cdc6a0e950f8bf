package manual

import (
	"go/ast"
	"regexp"
	"testing"
)

// literals returns each string of the source that fits a pattern, with its place.
func (s *source) literals(pattern string) map[string]string {
	wanted := regexp.MustCompile(pattern)
	found := map[string]string{}
	for _, in := range s.scopes {
		for _, basic := range nodes[*ast.BasicLit](in.Decl) {
			text, _ := literal(basic)
			if wanted.MatchString(text) {
				found[text] = s.positions.Position(basic.Pos()).String()
			}
		}
	}
	return found
}

func TestReferenceListsEveryVariable(t *testing.T) {
	code := product(t)
	// Most names reach os.Getenv through a helper, so they are told by their form.
	variables := code.literals(`^[A-Z]{2,}(_[A-Z0-9]+)+$|^KUBE[A-Z]+$`)
	for _, in := range code.scopes {
		for _, call := range nodes[*ast.CallExpr](in.Decl) {
			if name := lastName(call.Fun); name != "Getenv" && name != "LookupEnv" {
				continue
			}
			for _, name := range code.texts(origin{in: in, value: call.Args[0]}, 0) {
				variables[name] = code.positions.Position(call.Pos()).String()
			}
		}
	}
	delete(variables, gap)
	const guide = "reference/environment.md"
	compare(t, guide, entries(section(t, guide, "# Environment variables", "## Read by libraries")), variables)
}

func TestReferenceListsEveryMark(t *testing.T) {
	const guide = "reference/marks.md"
	marks := product(t).literals(`^kubemux\.io/\S+$`)
	compare(t, guide, entries(section(t, guide, "## Marks on objects", "### Marks of other tools")), marks)
}
