package bundle

import (
	"strings"
	"testing"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/claims"
)

func attemptAt(t *testing.T, id, names string) *attempt {
	var documents []string
	for name := range strings.FieldsSeq(names) {
		kind, name, _ := strings.Cut(name, "/")
		documents = append(documents, "{apiVersion: v1, kind: "+kind+", metadata: {name: "+name+"}}")
	}
	all, err := Parse(strings.Join(documents, "\n---\n"), Namespaces{})
	if err != nil {
		t.Fatal(err)
	}
	return newAttempt(nil, id, release{objects: all})
}

func TestAnAttemptResemblesOneWithMostlyItsObjects(t *testing.T) {
	for _, c := range []struct {
		earlier, rerun string
		want           bool
	}{
		{"Namespace/shop Secret/a", "Namespace/shop Secret/a Secret/b", true},
		{"Secret/a Secret/b", "Secret/a", true},
		{"Secret/a Secret/b Secret/c", "Secret/a", false},
		{"Namespace/shop Namespace/db Secret/a", "Namespace/shop Namespace/db Secret/b", false},
		{"Namespace/shop", "Namespace/shop Secret/a", true},
	} {
		earlier := attemptAt(t, "earlier", c.earlier)
		// The note goes through its annotation.
		noted := claims.Claims{}.StartCreating(earlier.note).Attempts()[0]
		if got := attemptAt(t, "rerun", c.rerun).resembles(noted); got != c.want {
			t.Errorf("%s after %s: resembles is %t", c.rerun, c.earlier, got)
		}
	}
	if attemptAt(t, "rerun", "Secret/a").resembles(claims.Claims{Creating: []string{"old"}}.Attempts()[0]) {
		t.Error("a note that names no objects is no evidence")
	}
}
