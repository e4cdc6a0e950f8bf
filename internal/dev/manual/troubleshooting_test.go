package manual

import (
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"
	"testing"
)

// summaryArgument gives the place of the summary in each function of Terraform's libraries that makes a diagnostic.
// Our own, such as notice.Warn, need no entry: each fills a field named Summary, from which its callers are found.
var summaryArgument = map[string]int{
	"AddError": 0, "AddWarning": 0, "NewErrorDiagnostic": 0, "NewWarningDiagnostic": 0, "FromErr": 0,
	"AddAttributeError": 1, "AddAttributeWarning": 1, "NewAttributeErrorDiagnostic": 1, "NewAttributeWarningDiagnostic": 1,
}

// otherSummaries are the types and values with a field named Summary that are no diagnostics.
var otherSummaries = []string{"Definition", "Verdict"}

// sinks returns each value that a declaration makes the summary of a diagnostic.
func sinks(in scope) []ast.Expr {
	var found []ast.Expr
	for _, call := range nodes[*ast.CallExpr](in.Decl) {
		if i, ok := summaryArgument[lastName(call.Fun)]; ok {
			found = append(found, call.Args[i])
		}
		if types.ExprString(call.Fun) == "diag.Errorf" {
			found = append(found, &ast.CallExpr{Fun: &ast.Ident{NamePos: call.Pos(), Name: "Sprintf"}, Args: call.Args})
		}
	}
	for _, composite := range nodes[*ast.CompositeLit](in.Decl) {
		for _, element := range composite.Elts {
			pair, ok := element.(*ast.KeyValueExpr)
			if ok && lastName(pair.Key) == "Summary" && !slices.Contains(otherSummaries, lastName(composite.Type)) {
				found = append(found, pair.Value)
			}
		}
	}
	for _, assignment := range nodes[*ast.AssignStmt](in.Decl) {
		for i, left := range assignment.Lhs {
			field, ok := left.(*ast.SelectorExpr)
			if ok && field.Sel.Name == "Summary" && !slices.Contains(otherSummaries, lastName(field.X)) {
				found = append(found, nth(in, assignment.Rhs, i).value)
			}
		}
	}
	return found
}

// summaries returns each summary with a place that gives it. One that starts with a gap could not be resolved.
func (s *source) summaries() map[string]string {
	found := map[string]string{}
	for _, in := range s.scopes {
		for _, sink := range sinks(in) {
			for _, text := range s.texts(origin{in: in, value: sink}, 0) {
				found[text] = s.positions.Position(sink.Pos()).String()
			}
		}
	}
	// A function that picks a summary returns this for none.
	delete(found, "")
	return found
}

func TestTroubleshootingListsEverySummary(t *testing.T) {
	summaries := product(t).summaries()
	for summary, place := range summaries {
		if strings.HasPrefix(summary, gap) {
			t.Errorf("%s: a summary that gets here does not start with constant text, so nobody can look it up: %q", place, summary)
			delete(summaries, summary)
		}
	}
	const guide = "guides/troubleshooting.md"
	compare(t, guide, entries(section(t, guide, "# Troubleshooting", "## Messages from Terraform and its libraries")), summaries)
}

func TestSummariesAreFound(t *testing.T) {
	for code, want := range map[string][]string{
		`func f() { d.AddAttributeError(p, "A", x) }`:                                         {"A"},
		`func f() { d.AddWarning("A "+ref.String()+" b", x) }`:                                {"A … b"},
		`func f() { diag.Errorf("A %q b %d", x, y) }`:                                         {"A … b …"},
		`const a = "A"; var d = []Diagnostic{{Summary: a}}`:                                   {"A"},
		`func f() { d.Summary = "A" }`:                                                        {"A"},
		`func w(s string) { _ = Warning{Summary: s} }; func f() { w("A"); w(err.Error()) }`:   {"A", gap},
		`func g() (a, b string) { return "A", "B" }; func f() { _, s := g(); d.AddError(s) }`: {"B"},
		`func f() { d.AddError(fmt.Sprintf("%s failed", x)) }`:                                {"… failed"},
		`func f() { diag.FromErr(err) }`:                                                      {gap},
		`func f() { d.AddError(verdict.Summary, x) }`:                                         {gap},
		`func f() { d.AddError(problem.Summary, x) }`:                                         nil,
		`var d = function.Definition{Summary: "A"}`:                                           nil,
	} {
		parsed := &source{positions: token.NewFileSet()}
		parsed.add(t, "p/p.go", []byte("package p; "+code))
		got := slices.Sorted(maps.Keys(parsed.summaries()))
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", code, got, want)
		}
	}
}
