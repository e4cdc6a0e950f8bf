package overlap

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/engine"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/notice"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// warningsOf counts a refusal as one warning.
func warningsOf(t *testing.T, intents ...Intent) []notice.Warning {
	ctx, board := notice.Open(t.Context())
	var registry Registry
	for _, intent := range intents {
		err := registry.Note(ctx, offline, intent)
		if err != nil {
			return append(board.Warnings(), notice.Warning{Detail: err.Error()})
		}
	}
	return board.Warnings()
}

func offline() (*engine.Engine, error) { return nil, errors.New("no cluster") }

func intentTo(role Role, refs []object.Ref) Intent {
	return Intent{Objects: map[Role][]object.Ref{role: refs}}
}

func refs(apiVersion, kind, namespace string) []object.Ref {
	return []object.Ref{{APIVersion: apiVersion, Kind: kind, Namespace: namespace, Name: "x"}}
}

func TestOneObjectIsFoundInEitherOrder(t *testing.T) {
	for name, c := range map[string]struct {
		deleted, wanted []object.Ref
		warnings        int
	}{
		"default namespace":        {refs("v1", "Secret", ""), refs("v1", "Secret", "default"), 1},
		"another namespace":        {refs("v1", "Secret", ""), refs("v1", "Secret", "a"), 0},
		"stray namespace":          {refs("v1", "PersistentVolume", "a"), refs("v1", "PersistentVolume", "b"), 1},
		"custom, cluster-scoped":   {refs("a.io/v1", "Widget", ""), refs("a.io/v2", "Widget", "b"), 1},
		"custom, default":          {refs("a.io/v1", "Widget", "default"), refs("a.io/v1", "Widget", ""), 1},
		"custom, other namespace":  {refs("a.io/v1", "Widget", "a"), refs("a.io/v1", "Widget", ""), 0},
		"custom, of another group": {refs("a.io/v1", "Widget", "a"), refs("b.io/v1", "Widget", "a"), 0},
	} {
		deletes := intentTo(Deletes, c.deleted)
		for _, wants := range []Intent{intentTo(Creates, c.wanted), intentTo(Holds, c.wanted)} {
			for _, order := range [][]Intent{{deletes, wants}, {wants, deletes}} {
				if got := warningsOf(t, order...); len(got) != c.warnings {
					t.Errorf("%s: %v gives %v, want %d warnings", name, order, got, c.warnings)
				}
			}
		}
	}
}

func TestALargeMoveStaysReadable(t *testing.T) {
	var all []object.Ref
	var singles []Intent
	for i := range 1000 {
		all = append(all, object.Ref{APIVersion: "v1", Kind: "Secret", Namespace: "a", Name: fmt.Sprint("x", i)})
		singles = append(singles, intentTo(Creates, all[i:i+1]))
	}
	got := warningsOf(t, append(singles, intentTo(Deletes, all))...)
	if len(got) != 1 || !strings.HasSuffix(got[0].Summary, "Secret a/x0 and 999 more") || strings.Count(got[0].Detail, "\n") > 30 {
		t.Errorf("the bundle, planned last, gives %v", got)
	}
	got = warningsOf(t, append([]Intent{intentTo(Deletes, all)}, singles...)...)
	if len(got) != maxWarnings+1 || !strings.Contains(got[maxWarnings].Detail, "There may be more") {
		t.Errorf("the bundle, planned first, gives %d warnings", len(got))
	}
}
